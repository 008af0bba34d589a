#pragma once

#include "simd/kernels.hpp"
#include "simd/lanes/lanes.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// The lanes that are chosen, as the low bits of a word.
HEADRACE_KERNEL std::uint32_t bits_of(Mask<double> chosen) {
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < Registers<double>::count; ++i) {
    std::uint8_t own[8];
    hn::StoreMaskBits(Doubles::Tag(), chosen.part[i], own);
    bits |= std::uint32_t{own[0]} << i * Registers<double>::lanes;
  }
  return bits;
}

inline NearBoxes near_boxes(const double* low, const double* high, std::size_t dims,
                            const double* point, double reach, double* squares) {
  NearBoxes near{};
  Doubles nearest(HUGE_VAL);
  for (std::size_t first = 0; first < point_group; first += width) {
    Doubles total(0);
    for (std::size_t axis = 0; axis < dims; ++axis) {
      const std::size_t row = axis * point_group + first;
      const Doubles at(point[axis]);
      const Doubles gap =
          max(max(Doubles::load(low + row) - at, at - Doubles::load(high + row)), Doubles(0));
      total = total + gap * gap;
    }
    total.store(squares + first);
    near.within |= bits_of(total <= Doubles(reach)) << first;
    nearest = min(nearest, total);
  }
  const Doubles least_square(least(nearest));
  for (std::size_t first = 0; first < point_group; first += width) {
    near.nearest |= bits_of(Doubles::load(squares + first) == least_square) << first;
  }
  return near;
}

inline std::size_t near_points(const double* coordinates, const std::uint32_t* indices,
                               std::size_t dims, const double* point, double reach, double* squares,
                               std::uint32_t* chosen) {
  std::size_t count = 0;
  for (std::size_t first = 0; first < point_group; first += width) {
    Doubles total(0);
    for (std::size_t axis = 0; axis < dims; ++axis) {
      const Doubles gap =
          Doubles::load(coordinates + axis * point_group + first) - Doubles(point[axis]);
      total = total + gap * gap;
    }
    // Highway's own Compress of doubles copies a table to the stack in every call.
    const std::uint32_t within = bits_of(total <= Doubles(reach));
#if HWY_TARGET <= HWY_AVX3
    _mm512_storeu_si512(chosen, _mm512_maskz_compress_epi32(within, _mm512_loadu_si512(indices)));
    for (std::size_t i = 0; i < 2; ++i) {
      const auto own = static_cast<std::uint8_t>(within >> 8 * i);
      _mm512_storeu_pd(squares + count, _mm512_maskz_compress_pd(own, total.part[i].raw));
      count += __builtin_popcount(own);
    }
#else
    alignas(64) double all[width];
    total.store(all);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) {
      squares[count] = all[i];
      chosen[count] = indices[first + i];
      count += within >> i & 1;
    }
#endif
  }
  return count;
}

/// Ranks the keys as single precision orders them. Returns false if that leaves a tie.
HEADRACE_KERNEL bool rank_roughly(std::size_t count, const double* keys, std::uint32_t* ranks) {
  alignas(64) float rough[most_ranked];
  for (std::size_t first = 0; first < count; first += width) {
    to_floats(Doubles::load(keys + first)).store(rough + first);
  }
  Words total(0);
  for (std::size_t first = 0; first < count; first += width) {
    const Floats own = Floats::load(rough + first);
    Words before(0);
    for (std::size_t i = 0; i < count; ++i) {
      before = select(Floats(rough[i]) < own, before + Words(1), before);
    }
    before.store(ranks + first);
    total = total + select(Floats::iota() < Floats(count - first), before, Words(0));
  }
  return sum(total) == count * (count - 1) / 2;
}

inline void rank_pairs(std::size_t count, const double* major, const std::uint32_t* minor,
                       std::uint32_t* ranks) {
  if (rank_roughly(count, major, ranks)) return;
  for (std::size_t first = 0; first < count; first += width) {
    const Doubles own_major = Doubles::load(major + first);
    const Doubles own_minor = to_double(Words::load(minor + first));
    Doubles before(0);
    for (std::size_t i = 0; i < count; ++i) {
      const Doubles other(major[i]);
      const Mask<double> is_before =
          (other < own_major) | ((other == own_major) & (Doubles(minor[i]) < own_minor));
      before = select(is_before, before + Doubles(1), before);
    }
    const auto whole = [](double rank) { return static_cast<std::int32_t>(rank); };
    each_lane<std::uint32_t>(before, whole).store(ranks + first);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
