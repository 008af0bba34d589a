#pragma once

#include <cstdint>

namespace headrace {

/// What a stream of random numbers is for. The values are part of the stream's address.
enum class Purpose : std::uint64_t { boundary = 1, interior, near_surface, scramble, measure };

/// The address of a stream of random numbers. Children are derived by hashing, so that no two
/// paths from any seeds meet, as `seed + epoch` would let them.
class Key {
 public:
  constexpr explicit Key(std::uint64_t seed) : bits_(mix(seed)) {}

  constexpr Key child(std::uint64_t index) const { return Key(bits_ ^ mix(mix(index) + 1)); }
  constexpr Key child(Purpose purpose) const { return child(~static_cast<std::uint64_t>(purpose)); }
  constexpr std::uint64_t bits() const { return bits_; }

 private:
  /// One step of SplitMix64, a bijection.
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t bits_;
};

}  // namespace headrace
