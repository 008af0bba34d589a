#pragma once

#include "kernel/philox.hpp"
#include "kernel/sequences.hpp"
#include "math/circle.hpp"
#include "simd/lanes/lanes.hpp"

// A call starts at a multiple of `width`, so no vector of indices straddles a multiple of 2^32.

namespace headrace::simd::HEADRACE_SIMD {

inline void random(std::uint64_t key, std::uint32_t group, std::uint64_t first, std::size_t count,
                   double* const* columns) {
  for (std::size_t row = 0; row < count; row += width) {
    const auto bits = kernel::random_words(key, group, first + row, SpacedWords::iota());
    for (int i = 0; i < 4; ++i) kernel::to_unit(bits.word[i]).store(columns[i] + row);
  }
}

inline void sobol(const kernel::SobolAxis& axis, std::uint64_t first, std::size_t count,
                  double* column) {
  const Words of_lanes = each_lane<std::uint32_t>(
      Words::iota(), [&](std::uint32_t lane) { return kernel::sobol_digits(axis, lane); });
  std::uint32_t of_vector = 0;
  for (std::uint64_t index = first, before = 0; index < first + count;
       before = index, index += width) {
    of_vector ^= kernel::sobol_digits(axis, index ^ before);
    kernel::sobol(axis, of_lanes ^ Words(of_vector), index).store(column + (index - first));
  }
}

inline void halton(const kernel::HaltonAxis& axis, std::uint64_t first, std::size_t count,
                   double* column) {
  for (std::size_t row = 0; row < count; row += width) {
    const auto index = static_cast<double>(first + row);
    kernel::halton(axis, Doubles(index) + Doubles::iota(), index + width).store(column + row);
  }
}

inline void make_gaussian(std::size_t count, double* u, double* v) {
  for (std::size_t row = 0; row < count; row += width) {
    const auto pair = math::gaussian_pair(Doubles::load(u + row), Doubles::load(v + row));
    pair.x.store(u + row);
    pair.y.store(v + row);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
