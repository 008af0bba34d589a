#pragma once

#include <cstdint>

#include "headrace/array.hpp"

namespace headrace {

/// Calls `visitor` with a zero of the C++ type that `dtype` stands for.
template <class Visitor>
decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  switch (dtype) {
    case DType::boolean:
      return visitor(false);
    case DType::int32:
      return visitor(std::int32_t{0});
    case DType::int64:
      return visitor(std::int64_t{0});
    case DType::float32:
      return visitor(0.0F);
    case DType::float64:
      break;
  }
  return visitor(0.0);
}

}  // namespace headrace
