#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "headrace/batch.hpp"

namespace headrace {

inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
inline constexpr std::array<std::string_view, 3> normal_names{"normal_x", "normal_y", "normal_z"};

/// The elements in one row of an array that has at least one axis.
std::size_t row_size(const Array& array);

/// The length of the first column.
inline std::size_t row_count(const Batch& columns) { return columns.begin()->array.shape()[0]; }

bool is_coordinate(std::string_view name);

/// The axes for which there is a column x, y or z. Throws InvalidInput if there is none, or if one
/// has several numbers in a row.
std::vector<int> coordinate_axes(const Batch& columns);

}  // namespace headrace
