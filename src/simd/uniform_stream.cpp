#include "simd/uniform_stream.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace headrace::simd {
namespace {

struct SobolSeed {
  unsigned polynomial;
  std::array<std::uint8_t, 7> first_numbers;
};

// For each axis but the first, from Joe and Kuo 2008.
// clang-format off
constexpr std::array<SobolSeed, UniformStream::most_spread_columns - 1> sobol_seeds{{
    {3, {1}}, {7, {1, 3}}, {11, {1, 3, 1}}, {13, {1, 1, 1}}, {19, {1, 1, 3, 3}},
    {25, {1, 3, 5, 13}}, {37, {1, 1, 5, 5, 17}}, {41, {1, 1, 5, 5, 5}}, {47, {1, 1, 7, 11, 19}},
    {55, {1, 1, 5, 1, 1}}, {59, {1, 1, 1, 3, 11}}, {61, {1, 3, 5, 5, 31}},
    {67, {1, 3, 3, 9, 7, 49}}, {91, {1, 1, 1, 15, 21, 21}}, {97, {1, 3, 1, 13, 27, 49}},
    {103, {1, 1, 1, 15, 7, 5}}, {109, {1, 3, 1, 15, 13, 25}}, {115, {1, 1, 5, 5, 19, 61}},
    {131, {1, 3, 7, 11, 23, 15, 103}}, {137, {1, 3, 7, 13, 13, 15, 69}},
    {143, {1, 1, 3, 13, 7, 35, 63}}, {145, {1, 3, 5, 9, 1, 25, 53}},
    {157, {1, 3, 1, 13, 9, 35, 107}}, {167, {1, 3, 1, 5, 27, 61, 31}},
    {171, {1, 1, 5, 11, 19, 41, 61}}, {185, {1, 3, 5, 3, 3, 13, 69}},
    {191, {1, 1, 7, 13, 1, 19, 1}}, {193, {1, 3, 7, 5, 13, 19, 59}},
    {203, {1, 1, 3, 9, 25, 29, 41}}, {211, {1, 3, 5, 13, 23, 1, 55}},
    {213, {1, 3, 7, 3, 13, 59, 17}}}};
// clang-format on

constexpr std::array<std::uint8_t, UniformStream::most_spread_columns> primes{
    2,  3,  5,  7,  11, 13, 17, 19, 23, 29,  31,  37,  41,  43,  47,  53,
    59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127, 131};

kernel::SobolAxis sobol_axis(std::size_t axis, Key key) {
  kernel::SobolAxis result{{}, key.bits()};
  const SobolSeed seed = axis == 0 ? SobolSeed{} : sobol_seeds[axis - 1];
  const int degree = static_cast<int>(std::bit_width(seed.polynomial)) - 1;
  std::array<std::uint32_t, 32> v{};
  for (int bit = 0; bit < 32; ++bit) {
    if (axis == 0) {
      v[bit] = 1U << (31 - bit);
    } else if (bit < degree) {
      v[bit] = std::uint32_t{seed.first_numbers[bit]} << (31 - bit);
    } else {
      v[bit] = v[bit - degree] >> degree;
      for (int k = 1; k <= degree; ++k)
        v[bit] ^= (seed.polynomial >> (degree - k) & 1) * v[bit - k];
    }
    result.directions[bit] = kernel::reverse_bits(v[bit]);
  }
  return result;
}

kernel::HaltonAxis halton_axis(std::size_t axis, Key key) {
  const unsigned base = primes[axis];
  kernel::HaltonAxis result{static_cast<double>(base), 0, 1, {}, {}};
  for (; result.period < 0x1p40; result.period *= base, ++result.digits) {
    const std::uint64_t bits = key.child(result.digits).bits();
    result.factor[result.digits] = 1 + (bits >> 32) % (base - 1);
    result.shift[result.digits] = static_cast<std::uint32_t>(bits) % base;
  }
  return result;
}

}  // namespace

UniformStream::UniformStream(Sequence sequence, Key key, std::size_t columns)
    : key_(stream_key(sequence, key)), columns_(columns) {
  if (sequence == Sequence::random) return;
  for (std::size_t axis = 0; axis < std::min(columns, most_spread_columns); ++axis) {
    const Key scramble = key_.child(Purpose::scramble).child(axis);
    if (sequence == Sequence::sobol) {
      sobol_.push_back(sobol_axis(axis, scramble));
    } else {
      halton_.push_back(halton_axis(axis, scramble));
    }
  }
}

Columns uniform_rows(const kernel::StreamView& stream, std::uint64_t first, std::size_t count,
                     const Kernels& chosen) {
  Columns table((stream.columns + 3) / 4 * 4, count);
  std::size_t column = 0;
  for (const auto& axis : stream.sobol) chosen.sobol(axis, first, count, table[column++]);
  for (const auto& axis : stream.halton) chosen.halton(axis, first, count, table[column++]);
  for (; column < stream.columns; column += 4) {
    const std::array group{table[column], table[column + 1], table[column + 2], table[column + 3]};
    chosen.random(stream.key, column / 4, first, count, group.data());
  }
  return table;
}

std::span<double* const> draw_parameters(math::Span<kernel::Parameter> parameters,
                                         std::size_t count, const Columns& uniform,
                                         std::size_t first_column, Scratch& scratch) {
  auto** const columns = scratch.column<double*>(parameters.size);
  for (std::size_t p = 0; p < parameters.size; ++p) {
    const kernel::Parameter parameter = parameters[p];
    double* const values = columns[p] = scratch.column(count);
    std::fill_n(values, padded(count), parameter.in_row(0));
    if (parameter.rows == 1) continue;
    const double* const source = uniform[first_column + parameter.draw];
    for (std::size_t i = 0; i < count; ++i) values[i] = parameter.drawn(source[i]);
  }
  return {columns, parameters.size};
}

}  // namespace headrace::simd
