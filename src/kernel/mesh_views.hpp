#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/flat_triangle.hpp"

// A mesh's search structures as flat arrays. src/mesh/index builds and owns them.

namespace headrace::kernel {

struct Corners {
  std::uint32_t vertex[3];
};

/// A tree of oriented boxes, with all its leaves at one depth. A node holds `width` boxes and a
/// leaf `width` triangles, stored field by field so that one vector holds a field of them all.
/// Unused places lie very far away.
///
/// Boxes and triangles are in single precision, in coordinates (p - centre) * scale that fit the
/// mesh into the unit ball.
struct TreeView {
  static constexpr int box_fields = sizeof(OrientedBox<float>) / sizeof(float);
  static constexpr int triangle_fields = sizeof(FlatTriangle<float>) / sizeof(float);
  /// More than rounding can add to or take from a distance in the unit ball.
  static constexpr float slack = 0x1p-19F;
  static constexpr float unused_offset = 0x1p60F;
  /// Points are pulled in to this distance, so that squares stay below those of unused places.
  static constexpr double farthest = 0x1p40;

  Vec3d centre;
  double scale;
  /// Levels of nodes above the leaves. The root is node 0.
  int depth;
  const float* nodes;
  /// A node's children are numbered from here on, among the nodes or, at the last level, leaves.
  const std::uint32_t* first_child;
  const float* leaves;
  /// The triangles in leaf order, in full precision.
  const Corners* faces;
  const Vec3d* vertices;
};

/// Picks triangles in proportion to area. Of the 2^32 values of a word, a triangle takes those
/// above the previous triangle's `last`, up to its own.
struct SurfaceView {
  /// One cache line, with all that a point in single precision needs.
  struct Entry {
    /// The first corner and the two sides from it, each followed by a component of the normal.
    float quads[3][4];
    std::uint32_t last;
    Corners corners;
  };

  /// For the words that share their leading `guide_bits` bits.
  struct Guide {
    /// The first entry that they can pick.
    std::uint32_t first;
    /// The next 8 bits of `last` in that entry and the next few, or all ones if it is past them.
    std::uint8_t steps[4];
  };

  /// The inverse of to_unit.
  HEADRACE_KERNEL static std::uint32_t word_of(double uniform) {
    return static_cast<std::int32_t>((uniform - 0x1p-33 - 0.5) * 0x1p32) ^ 0x80000000U;
  }
  HEADRACE_KERNEL const Guide& guide_for(std::uint32_t word) const {
    return guides[word >> (32 - guide_bits)];
  }
  /// Nearly always the entry that `word` picks, and never a later one. It reads no entry.
  HEADRACE_KERNEL std::uint32_t guess(std::uint32_t word) const {
    const Guide& guide = guide_for(word);
    const std::uint32_t within = word << guide_bits >> 24;
    std::uint32_t entry = guide.first;
    for (const std::uint32_t step : guide.steps) entry += std::uint32_t{within > step};
    return entry;
  }
  HEADRACE_KERNEL const Entry& pick(std::uint32_t word, std::uint32_t guessed) const {
    while (word > entries[guessed].last) ++guessed;
    return entries[guessed];
  }

  const Entry* entries;
  const Guide* guides;
  int guide_bits;
  const Vec3d* vertices;
};

}  // namespace headrace::kernel
