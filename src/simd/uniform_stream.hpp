#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/key.hpp"
#include "headrace/sample.hpp"
#include "kernel/program.hpp"
#include "simd/scratch.hpp"

namespace headrace::simd {

/// The rows of a stream from `first` on, which must be a multiple of the padding.
Columns uniform_rows(const kernel::StreamView& stream, std::uint64_t first, std::size_t count,
                     const Kernels& chosen = kernels());

/// The parameters' values, from the columns of `uniform` that start at `first_column`.
std::span<double* const> draw_parameters(math::Span<kernel::Parameter> parameters,
                                         std::size_t count, const Columns& uniform,
                                         std::size_t first_column, Scratch& scratch);

/// What a sample's random numbers derive from: `key`, unless the sequence ignores the seed.
inline Key stream_key(Sequence sequence, Key key) {
  return sequence == Sequence::fixed_halton ? Key(0) : key;
}

/// An endless table of numbers uniform in (0, 1), with a row for each candidate point. Any rows
/// can be had at any time, by any thread.
class UniformStream {
 public:
  /// Columns past this many are random in every sequence, whose discrepancy would be worse there.
  static constexpr std::size_t most_spread_columns = 32;

  UniformStream() = default;
  UniformStream(Sequence sequence, Key key, std::size_t columns);

  kernel::StreamView view() const {
    return {key_.bits(), columns_, math::span_of(sobol_), math::span_of(halton_)};
  }
  Columns rows(std::uint64_t first, std::size_t count) const {
    return uniform_rows(view(), first, count);
  }

 private:
  Key key_{0};
  std::uint32_t columns_ = 0;
  std::vector<kernel::SobolAxis> sobol_;
  std::vector<kernel::HaltonAxis> halton_;
};

}  // namespace headrace::simd
