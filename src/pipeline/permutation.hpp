#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/key.hpp"

namespace headrace::pipeline {

/// A Feistel permutation of the numbers below `size`, which needs no table. The network permutes
/// the next power of two, and cycle walking brings the result into range (Black and Rogaway 2002).
/// Saved loader states rely on these exact orders.
class Permutation {
 public:
  Permutation(std::int64_t size, Key key) : size_(size) {
    // With fewer bits, some orders of a few items would be likelier than others.
    const int bits = std::max<int>(6, std::bit_width(std::max<std::uint64_t>(size_, 1) - 1));
    low_bits_ = bits / 2;
    high_bits_ = bits - low_bits_;
    for (std::size_t i = 0; i < keys_.size(); ++i) keys_[i] = key.child(i).bits();
  }

  /// `position` must be below the size.
  std::int64_t operator()(std::int64_t position) const {
    auto value = static_cast<std::uint64_t>(position);
    do {
      std::uint64_t high = value >> low_bits_;
      std::uint64_t low = value ^ (high << low_bits_);
      for (std::size_t i = 0; i < keys_.size(); i += 2) {
        high ^= hash(low ^ keys_[i], high_bits_);
        low ^= hash(high ^ keys_[i + 1], low_bits_);
      }
      value = high << low_bits_ | low;
    } while (value >= size_);
    return static_cast<std::int64_t>(value);
  }

 private:
  static std::uint64_t hash(std::uint64_t x, int bits) {
    x *= 0xbf58476d1ce4e5b9;
    return (x ^ (x >> 32)) * 0x94d049bb133111eb >> (64 - bits);
  }

  std::uint64_t size_;
  int low_bits_ = 0;
  int high_bits_ = 0;
  std::array<std::uint64_t, 8> keys_{};
};

}  // namespace headrace::pipeline
