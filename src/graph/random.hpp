#pragma once

#include <cstdint>

#include "base/key.hpp"

namespace headrace::graph {

/// The words that follow from a key, in order. Graphs draw few at a time, and branch on them.
class Random {
 public:
  explicit Random(Key key) : state_(key.bits()) {}

  std::uint64_t word() { return Key(state_ += 0x9e3779b97f4a7c15).bits(); }
  std::uint64_t below(std::uint64_t bound) {
    std::uint64_t fraction = word();
    return take_digit(fraction, bound);
  }

  /// The leading digit, in base `bound`, of a fraction of 2^64. The rest stays in `fraction`.
  static std::uint64_t take_digit(std::uint64_t& fraction, std::uint64_t bound) {
    const __uint128_t product = static_cast<__uint128_t>(fraction) * bound;
    fraction = static_cast<std::uint64_t>(product);
    return static_cast<std::uint64_t>(product >> 64);
  }

 private:
  std::uint64_t state_;
};

}  // namespace headrace::graph
