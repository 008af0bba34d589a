#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/triangle.hpp"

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
  struct Entry {
    std::uint32_t last;
    Corners corners;
  };

  const Entry* entries;
  /// The first entry that a word can pick, by the word shifted right by `guide_shift`.
  const std::uint32_t* guide;
  int guide_shift;
  const Vec3d* vertices;
};

}  // namespace headrace::kernel
