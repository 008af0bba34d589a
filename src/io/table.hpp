#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/columns.hpp"

namespace headrace::io {

/// Throws InvalidInput unless all columns have the same length, and names that the formats can
/// hold.
void check_table(const Batch& columns);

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
