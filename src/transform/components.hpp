#pragma once

#include <string>
#include <string_view>

#include "headrace/array.hpp"
#include "query/schema.hpp"

namespace headrace::transform {

/// A column's name without the prefix that side_by_side gives it.
inline std::string_view own_name(std::string_view column) {
  return column.substr(column.rfind('/') + 1);
}

inline std::string prefix_of(std::string_view column) {
  return std::string(column.substr(0, column.size() - own_name(column).size()));
}

inline bool is_sdf(std::string_view column) {
  return own_name(column) == query::info_of(query::Quantity::value).name;
}

/// The length of the last axis. The sdf has one component even as a grid.
inline std::int64_t components_of(std::string_view column, const Array& array) {
  return array.shape().empty() || is_sdf(column) ? 1 : array.shape().back();
}

inline bool is_real(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

}  // namespace headrace::transform
