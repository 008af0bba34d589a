#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "headrace/batch.hpp"
#include "headrace/field.hpp"

namespace headrace {

inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
inline constexpr std::array<std::string_view, 3> normal_names{"normal_x", "normal_y", "normal_z"};
/// The columns that undo `normalize`. They belong to a whole item, and have no row for each point.
inline constexpr std::string_view center_column = "center", scale_column = "scale";
/// A result's column of its cells' or points' numbers.
inline constexpr std::string_view row_column = "row";

/// The elements in one row of an array that has at least one axis.
std::size_t row_size(const Array& array);

/// Shares the array, and has a tuple for each of its rows.
Field field_of(std::string name, const Array& array);

/// An array of `count` rows, of which row i is a copy of row `origin_of(i)` of `array`.
template <class OriginOf>
Array gather_rows(const Array& array, std::int64_t count, const OriginOf& origin_of) {
  Array::Extents shape = array.shape();
  shape.front() = count;
  Array rows(array.dtype(), std::move(shape));
  const std::size_t bytes = row_size(array) * size_of(array.dtype());
  const auto* from = static_cast<const std::byte*>(array.data());
  auto* to = static_cast<std::byte*>(rows.data());
  for (std::int64_t i = 0; i < count; ++i) to = std::copy_n(from + origin_of(i) * bytes, bytes, to);
  return rows;
}

/// The length of the first column.
inline std::size_t row_count(const Batch& columns) { return columns.begin()->array.shape()[0]; }

bool is_coordinate(std::string_view name);
inline bool is_frame_name(std::string_view name) {
  return name == center_column || name == scale_column;
}

/// The axes for which there is a column x, y or z. Throws InvalidInput if there is none, or if one
/// has several numbers in a row.
std::vector<int> coordinate_axes(const Batch& columns);

}  // namespace headrace
