#pragma once

#include <cstdint>

#include "base/key.hpp"

namespace headrace::graph {

/// A sequential SplitMix64 generator, for graph code that draws few numbers and branches on them.
class Random {
 public:
  explicit Random(Key key) : state_(key.bits()) {}

  std::uint64_t word() { return Key(state_ += 0x9e3779b97f4a7c15).bits(); }
  std::uint64_t below(std::uint64_t bound) {
    std::uint64_t fraction = word();
    return take_digit(fraction, bound);
  }

  /// Takes the leading base-`bound` digit of `fraction` / 2^64, and leaves the rest in `fraction`.
  static std::uint64_t take_digit(std::uint64_t& fraction, std::uint64_t bound) {
    const __uint128_t product = static_cast<__uint128_t>(fraction) * bound;
    fraction = static_cast<std::uint64_t>(product);
    return static_cast<std::uint64_t>(product >> 64);
  }

 private:
  std::uint64_t state_;
};

}  // namespace headrace::graph
