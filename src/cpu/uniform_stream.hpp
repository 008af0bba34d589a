#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/key.hpp"
#include "cpu/columns.hpp"
#include "headrace/sample.hpp"

namespace headrace::cpu {

/// An endless table of numbers uniform in (0, 1), with a row for each candidate point. Any rows
/// can be had at any time, by any thread.
class UniformStream {
 public:
  /// Columns past this many are random in every sequence, for there they would be spread worse.
  static constexpr std::size_t most_spread_columns = 32;

  UniformStream(Sequence sequence, Key key, std::size_t columns, const Kernels& chosen = kernels());

  /// The rows from `first` on, which must be a multiple of the padding.
  Columns rows(std::uint64_t first, std::size_t count) const;

  template <class Place>
  kernel::StreamView view(Place&& place) const {
    return {key_.bits(), sobol_.empty() ? nullptr : place(sobol_),
            halton_.empty() ? nullptr : place(halton_),
            static_cast<std::uint32_t>(sobol_.size() + halton_.size())};
  }

 private:
  const Kernels& kernels_;
  Key key_;
  std::size_t columns_;
  std::vector<kernel::SobolAxis> sobol_;
  std::vector<kernel::HaltonAxis> halton_;
};

}  // namespace headrace::cpu
