#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/batch.hpp"

namespace headrace::io {

inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
inline constexpr std::array<std::string_view, 3> normal_names{"normal_x", "normal_y", "normal_z"};

/// The length that all columns share. Throws InvalidInput if they share none, or one has a name
/// that no format can hold. The writers assume columns that have passed.
std::size_t checked_row_count(const Batch& columns);

/// The numbers in one row of a column.
std::size_t width_of(const Array& column);

bool is_coordinate(std::string_view name);

/// Which of x, y and z there are. Throws InvalidInput if none is, or one is not a number a row.
std::vector<int> coordinate_axes(const Batch& columns);

/// An (N, 3) array of x, y and z, with zeros for those that are absent. It is float32 if they all
/// are, else float64.
Array positions_of(const Batch& columns);

/// One number in each row: a narrow column, or a component of a wide one.
struct Scalar {
  std::string name;
  Array array;
  std::size_t stride = 1;
  std::size_t offset = 0;

  template <class T>
  const T& at(std::size_t row) const {
    return static_cast<const T*>(array.data())[row * stride + offset];
  }
};

/// The components of a wide column "u" are named "u_0", "u_1" and so on.
std::vector<Scalar> scalars_of(const Batch& columns);

/// Throws InvalidInput if renaming has given two of them one name.
void require_distinct_names(const std::vector<Scalar>& scalars);

}  // namespace headrace::io
