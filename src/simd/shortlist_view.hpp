#pragma once

#include <cstddef>
#include <cstdint>

#include "math/vec3.hpp"

namespace headrace::simd {

/// The nodes of one level of a tree, or its leaves, below which lie all triangles that can be
/// nearest to some point of a cube.
struct Shortlist {
  static constexpr std::size_t capacity = 32;

  /// About how many nodes and leaves a search visits from so many targets.
  HEADRACE_KERNEL static std::size_t cost(std::size_t count, int levels_below) {
    return count + 5 * levels_below;
  }

  std::uint8_t count;
  std::uint8_t level;
  /// Smaller cubes would gain too little.
  std::uint16_t is_final;
  /// Only `count` of these are stored.
  std::uint32_t targets[capacity];
};

struct Cube {
  math::Vec3f centre;
  float half_side;

  /// Bits 0, 1 and 2 choose the upper half along x, y and z.
  HEADRACE_KERNEL math::Vec3f toward(std::uint32_t octant, float share) const {
    const float step = half_side * share;
    return centre + math::Vec3f{(octant & 1) != 0 ? step : -step, (octant & 2) != 0 ? step : -step,
                                (octant & 4) != 0 ? step : -step};
  }
};

/// Space around a tree, in its coordinates, cut into cubes that each have a shortlist.
///
/// Shell s serves the points within 2^s of the origin along each axis that no smaller one does. It
/// is a grid, whose cells are larger than that suggests if it is far from the mesh. Each cell of a
/// grid is the root of an octree. An entry is twice the place in `words` of a shortlist, or one
/// more than twice that of eight further entries.
struct ShortlistView {
  static constexpr std::uint32_t shells = 6;
  static constexpr int grid_bits = 5;
  static constexpr int octree_bits = 10;
  /// The grids' entries come first, and then this one for the points beyond them.
  static constexpr std::uint32_t beyond = shells << 3 * grid_bits;

  /// A shell's grid reaches this power of two from the origin.
  HEADRACE_KERNEL static std::int32_t reach_of(std::int32_t shell) {
    return shell + (shell < 2 ? shell : 2);
  }

  /// A point's shell, and its coordinates there in units of the smallest cube.
  struct Address {
    std::uint32_t shell, x, y, z;

    HEADRACE_KERNEL std::uint32_t first_place() const {
      const std::uint32_t place =
          ((shell << grid_bits | x >> octree_bits) << grid_bits | y >> octree_bits) << grid_bits |
          z >> octree_bits;
      return place < beyond ? place : beyond;
    }
    /// The octants to take, from the highest three bits down.
    HEADRACE_KERNEL std::uint32_t path() const {
      return spread(x) << 2 | spread(y) << 3 | spread(z) << 4;
    }
  };

  /// A point may be given a cube that it misses by rounding.
  HEADRACE_KERNEL static Address address_of(const math::Vec3f& p) {
    constexpr std::int32_t units = 1 << (grid_bits + octree_bits);
    const auto exponent_of = [](float value) __attribute__((always_inline)) {
      return __builtin_bit_cast(std::int32_t, value) >> 23 & 255;
    };
    const auto greater = [](std::int32_t a, std::int32_t b)
                             __attribute__((always_inline)) { return a > b ? a : b; };
    const std::int32_t shell =
        greater(greater(exponent_of(p.x), exponent_of(p.y)), greater(exponent_of(p.z), 126)) - 126;
    const auto scale =
        __builtin_bit_cast(float, (126 + grid_bits + octree_bits - reach_of(shell)) << 23);
    const auto along = [&](float value) __attribute__((always_inline)) {
      const auto whole = static_cast<std::int32_t>(value * scale + 0.5F * units);
      return static_cast<std::uint32_t>(whole < units ? whole : units - 1);
    };
    return {static_cast<std::uint32_t>(shell), along(p.x), along(p.y), along(p.z)};
  }

  HEADRACE_KERNEL static bool is_branch(std::uint32_t entry) { return (entry & 1) != 0; }
  /// Other threads may be replacing entries.
  HEADRACE_KERNEL std::uint32_t entry_at(std::uint32_t place) const {
    return __atomic_load_n(words + place, __ATOMIC_ACQUIRE);
  }
  HEADRACE_KERNEL const Shortlist& list_of(std::uint32_t entry) const {
    return *reinterpret_cast<const Shortlist*>(words + entry / 2);
  }

  /// Null if there are no shortlists yet.
  const std::uint32_t* words;

 private:
  /// The low `octree_bits` bits, three places apart.
  HEADRACE_KERNEL static std::uint32_t spread(std::uint32_t bits) {
    static_assert(octree_bits == 10);
    bits = ((bits & 0x3FF) | (bits & 0x3FF) << 16) & 0x030000FF;
    bits = (bits | bits << 8) & 0x0300F00F;
    bits = (bits | bits << 4) & 0x030C30C3;
    return (bits | bits << 2) & 0x09249249;
  }
};

}  // namespace headrace::simd
