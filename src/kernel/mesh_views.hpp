#pragma once

#include <cstdint>

#include "kernel/flat_triangle.hpp"
#include "math/span.hpp"
#include "math/triangle.hpp"

// A mesh's search structures as flat arrays. src/accel builds and owns them.

namespace headrace::kernel {

/// The vertex numbers of a triangle.
struct Corners {
  HEADRACE_KERNEL std::uint32_t operator[](int i) const { return vertex[i]; }

  std::uint32_t vertex[3];
};

/// What a hit reports of each of a mesh's triangles.
struct Labels {
  HEADRACE_KERNEL std::int32_t face(std::uint32_t triangle) const {
    return source_faces.empty() ? static_cast<std::int32_t>(triangle) : source_faces[triangle];
  }
  HEADRACE_KERNEL std::uint32_t part(std::uint32_t triangle) const {
    return parts.empty() ? 0 : parts[triangle];
  }

  // As Mesh::source_faces and Mesh::face_parts.
  Span<std::int32_t> source_faces{};
  Span<std::uint32_t> parts{};
};

/// A wide BVH of oriented boxes, with all its leaves at one depth (after Wald et al. 2008). A node
/// holds `width` boxes and a leaf `width` triangles, stored field by field so that one vector holds
/// a field of them all. Unused places lie very far away.
///
/// Boxes and triangles are in single precision, in coordinates (p - centre) * scale that fit the
/// mesh into the unit ball.
struct WideBvhView {
  static constexpr int box_fields = sizeof(OrientedBox<float>) / sizeof(float);
  static constexpr int triangle_fields = sizeof(FlatTriangle<float>) / sizeof(float);
  /// An upper bound on the rounding error of a distance in the unit ball.
  static constexpr float slack = 0x1p-19F;
  static constexpr float unused_offset = 0x1p60F;
  /// Points are pulled in to this distance, so that squares stay below those of unused places.
  static constexpr double farthest = 0x1p40;

  /// What a leaf stores of a triangle in the BVH's coordinates, before rounding. Only in full
  /// precision does a sliver get axes that are at right angles.
  template <class Real, class Mask>
  HEADRACE_KERNEL static FlatTriangle<Real> leaf_triangle(const Triangle3<Real>& t, Mask is_used) {
    FlatTriangle<Real> flat = flatten(t.a, t.b, t.c, Real(0x1p-40));
    flat.frame.offset.z = select(is_used, flat.frame.offset.z, Real(unused_offset));
    return flat;
  }
  /// By its place in leaf order, in full precision.
  HEADRACE_KERNEL Triangle triangle(std::uint32_t place) const {
    return Triangle::of(vertices, faces[place]);
  }

  Vec3d centre;
  double scale;
  /// Levels of nodes above the leaves. The root is node 0.
  int depth;
  Span<float> nodes;
  /// A node's children are numbered from here on, among the nodes or, at the last level, leaves.
  Span<std::uint32_t> first_child;
  Span<float> leaves;
  /// The triangles in leaf order, and the number of each in the mesh.
  Span<Corners> faces;
  Span<std::uint32_t> ids;
  Span<Vec3d> vertices;
  Labels labels;
  /// As Leaf::moved_by, for the leaf that is being searched.
  double moved_by = 0;
};

/// Picks triangles in proportion to area, by inversion with a guide table. Of the 2^32 values of a
/// word, a triangle takes those above the previous triangle's `last`, up to its own.
struct AreaTableView {
  /// One cache line, with all that a point in single precision needs.
  struct Entry {
    /// The first corner less `origin`, and the two sides from it. Each is followed by a component
    /// of the normal.
    float quads[3][4];
    std::uint32_t last;
    Corners corners;
  };

  /// For the words that share their leading `guide_bits` bits.
  struct Guide {
    /// The first entry that such a word can pick.
    std::uint32_t first;
    /// The next 8 bits of `last` in that entry and the next few, or all ones for a `last` that
    /// lies past the guide's words.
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
  HEADRACE_KERNEL std::uint32_t pick(std::uint32_t word, std::uint32_t guessed) const {
    while (word > entries[guessed].last) ++guessed;
    return guessed;
  }
  HEADRACE_KERNEL std::uint32_t pick(double uniform) const {
    return pick(word_of(uniform), guess(word_of(uniform)));
  }

  Span<Entry> entries{};
  /// For each entry, its triangle's number in the mesh.
  Span<std::uint32_t> ids{};
  Span<Guide> guides{};
  int guide_bits = 0;
  Span<Vec3d> vertices{};
  Labels labels{};
  double area = 0;
  /// Near the triangles if they are far from 0 for their size, so that single precision keeps their
  /// shape wherever they are moved to. Otherwise it is 0.
  Vec3d origin{};
};

}  // namespace headrace::kernel
