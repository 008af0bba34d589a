#pragma once

#include <cstddef>

#include "base/memory.hpp"
#include "simd/kernels.hpp"

namespace headrace::simd {

/// Points are worked on in blocks of this many, whose columns fit the fastest caches.
inline constexpr std::size_t block_size = 512;

inline std::size_t padded(std::size_t rows) {
  return (rows + column_padding - 1) / column_padding * column_padding;
}

/// Uninitialised columns of doubles, padded as the kernels need.
class Columns {
 public:
  Columns() = default;
  Columns(std::size_t count, std::size_t rows)
      // The spare cache line keeps the columns from sharing cache sets.
      : stride_(padded(rows) + 8), values_(count * stride_) {}

  double* operator[](std::size_t column) { return values_.data() + column * stride_; }
  const double* operator[](std::size_t column) const { return values_.data() + column * stride_; }
  Columns3 triple(std::size_t first) {
    return {(*this)[first], (*this)[first + 1], (*this)[first + 2]};
  }

 private:
  std::size_t stride_ = 0;
  Buffer<double> values_;
};

inline void round_to_single(std::size_t count, double* column) {
  for (std::size_t i = 0; i < count; ++i) column[i] = static_cast<float>(column[i]);
}

inline math::Vec3d row_of(Columns3 columns, std::size_t row) {
  return {columns.x[row], columns.y[row], columns.z[row]};
}

inline void set_row(Columns3 columns, std::size_t row, const math::Vec3d& value) {
  columns.x[row] = value.x;
  columns.y[row] = value.y;
  columns.z[row] = value.z;
}

}  // namespace headrace::simd
