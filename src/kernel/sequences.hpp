#pragma once

#include <cstdint>

#include "math/span.hpp"

// Low-discrepancy sequences, one axis at a time, addressed by index.

namespace headrace::kernel {

/// The middle of the `bits`-th of 2^32 equal pieces of (0, 1).
template <class Word>
HEADRACE_KERNEL auto to_unit(Word bits) {
  using Real = decltype(to_double(bits));
  return mul_add(to_double(bits), Real(0x1p-32), Real(0x1p-33));
}

struct SobolAxis {
  /// The direction numbers, with their bits reversed.
  std::uint32_t directions[32];
  std::uint64_t scramble;
};

template <class Word>
HEADRACE_KERNEL Word reverse_bits(Word x) {
  x = ((x >> 1) & Word(0x55555555U)) | ((x & Word(0x55555555U)) << 1);
  x = ((x >> 2) & Word(0x33333333U)) | ((x & Word(0x33333333U)) << 2);
  x = ((x >> 4) & Word(0x0F0F0F0FU)) | ((x & Word(0x0F0F0F0FU)) << 4);
  x = ((x >> 8) & Word(0x00FF00FFU)) | ((x & Word(0x00FF00FFU)) << 8);
  return (x >> 16) | (x << 16);
}

/// The unscrambled point, with its bits reversed. The map is linear in the index's bits under XOR,
/// which gives a run of points cheaply.
HEADRACE_KERNEL std::uint32_t sobol_digits(const SobolAxis& axis, std::uint32_t index) {
  std::uint32_t digits = 0;
  for (int bit = 0; index != 0; ++bit, index >>= 1) digits ^= (index & 1) * axis.directions[bit];
  return digits;
}

/// Owen's scrambling, done by hashing (Burley 2020): in each step a bit depends only on lower
/// bits, which are the more significant digits once reversed.
template <class Word>
HEADRACE_KERNEL Word scrambled(const SobolAxis& axis, Word x) {
  x = x ^ (x * Word(0x3D20ADEAU));
  x = x + Word(static_cast<std::uint32_t>(axis.scramble));
  x = x * Word(static_cast<std::uint32_t>(axis.scramble >> 32) | 1U);
  x = x ^ (x * Word(0x05526C56U));
  x = x ^ (x * Word(0x53A22864U));
  return reverse_bits(x);
}

/// The number for a candidate with these digits. The sequence has 2^32 points, and each further lap
/// is shifted by another mask.
template <class Word>
HEADRACE_KERNEL auto sobol(const SobolAxis& axis, Word digits, std::uint64_t index) {
  return to_unit(scrambled(axis, digits) ^ Word((index >> 32) * 0x9E3779B9U));
}

/// Digit k of an index becomes (digit * factor[k] + shift[k]) mod base.
struct HaltonAxis {
  static constexpr int max_digits = 40;

  double base;
  int digits;
  /// base ^ digits.
  double period;
  std::uint8_t factor[max_digits];
  std::uint8_t shift[max_digits];
};

/// The scrambled radical inverse of a whole number that is not above `last`. Every intermediate
/// is a whole number below 2^53, so the result is the same whatever `last` is.
template <class Real>
HEADRACE_KERNEL Real halton(const HaltonAxis& axis, Real index, double last) {
  const Real base(axis.base);
  const Real inverse(1 / axis.base);
  const auto divide = [&](Real n) { return floor((n + Real(0.5)) * inverse); };

  Real reversed(0.0);
  int k = 0;
  for (double place = 1; place <= last && k < axis.digits; place *= axis.base, ++k) {
    const Real rest = divide(index);
    const Real digit = mul_add(index - rest * base, Real(axis.factor[k]), Real(axis.shift[k]));
    reversed = mul_add(reversed - divide(digit), base, digit);
    index = rest;
  }
  // The remaining digits are 0 in every index.
  double tail = 0;
  double tail_places = 1;
  for (; k < axis.digits; ++k, tail_places *= axis.base) tail = tail * axis.base + axis.shift[k];
  return mul_add(reversed, Real(tail_places), Real(tail + 0.5)) * Real(1 / axis.period);
}

/// A table of uniform numbers, with a row for each candidate. Its first columns follow one of the
/// two sequences, if either has axes, and the rest are random.
struct StreamView {
  std::uint64_t key = 0;
  std::uint32_t columns = 0;
  Span<SobolAxis> sobol{};
  Span<HaltonAxis> halton{};
};

}  // namespace headrace::kernel
