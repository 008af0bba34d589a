#pragma once

#include <cstring>

#include "cuda/threads/row.hpp"
#include "kernel/measure.hpp"

// A thread goes down a mesh's tree depth first, with a stack of its own.

namespace headrace::cuda {

/// The boxes of a node or the triangles of a leaf, as the tree stores them.
template <class Record>
struct Siblings {
  static constexpr int field_count = sizeof(Record) / sizeof(float);
  struct alignas(sizeof(float) * tree_width) Field {
    float lanes[tree_width];
  };

  HEADRACE_KERNEL static Siblings load(const float* all, std::uint32_t index) {
    return reinterpret_cast<const Siblings*>(all)[index];
  }
  HEADRACE_KERNEL Record operator[](int lane) const {
    float own[field_count];
    HEADRACE_UNROLL
    for (int i = 0; i < field_count; ++i) own[i] = fields[i].lanes[lane];
    Record record;
    memcpy(&record, own, sizeof record);
    return record;
  }

  Field fields[field_count];
};

using Boxes = Siblings<math::OrientedBox<float>>;
using Triangles = Siblings<kernel::FlatTriangle<float>>;

/// A node or a leaf, and its level.
struct Visit {
  static constexpr int level_bits = 5;
  /// Enough for a tree of 2^32 triangles.
  static constexpr int most_waiting = (tree_width - 1) * 16 + 1;

  HEADRACE_KERNEL int level() const { return static_cast<int>(bits % (1U << level_bits)); }
  HEADRACE_KERNEL std::uint32_t target() const { return bits >> level_bits; }
  HEADRACE_KERNEL Visit child(const kernel::TreeView& tree, int lane) const {
    return {(tree.first_child[target()] + lane) << level_bits | (level() + 1)};
  }

  std::uint32_t bits;
};

HEADRACE_KERNEL kernel::Measured<double> measure_triangle(const kernel::TreeView& tree,
                                                          std::uint32_t triangle,
                                                          const Vec3d& point) {
  const kernel::Corners face = tree.faces[triangle];
  const Vec3d origin = tree.vertices[face.vertex[0]];
  return measure_exactly(tree, point - origin, tree.vertices[face.vertex[1]] - origin,
                         tree.vertices[face.vertex[2]] - origin);
}

HEADRACE_ROUTINE double squared_distance(const kernel::TreeView& tree, std::uint32_t triangle,
                                         const Vec3d& point) {
  const Vec3d offset = measure_triangle(tree, triangle, point).offset;
  return dot(offset, offset);
}

/// By its place in leaf order, to which ties go. The search is in single precision, and for full
/// precision every triangle within the slack of the best is compared again.
template <class Real>
HEADRACE_KERNEL std::uint32_t nearest_triangle(const kernel::TreeView& tree, const Vec3d& point,
                                               const math::Vec3f& local) {
  struct Waiting {
    float least_squared;
    Visit visit;
  };
  Waiting stack[Visit::most_waiting];
  int size = 0;
  stack[size++] = {0, {0}};
  const float slack = kernel::slack_at(local);
  float limit = HUGE_VALF;
  auto best = static_cast<Real>(HUGE_VAL);
  std::uint32_t nearest = 0;

  while (size > 0) {
    const Waiting next = stack[--size];
    if (next.least_squared > limit) continue;
    const bool is_leaf = next.visit.level() == tree.depth;
    float squared[tree_width];
    float bound = HUGE_VALF;
    if (is_leaf) {
      const Triangles triangles = Triangles::load(tree.leaves, next.visit.target());
      HEADRACE_UNROLL
      for (int lane = 0; lane < tree_width; ++lane) {
        const math::Vec3f offset = offset_from(triangles[lane], local);
        squared[lane] = dot(offset, offset);
        bound = math::min(bound, squared[lane]);
      }
    } else {
      const Boxes boxes = Boxes::load(tree.nodes, next.visit.target());
      HEADRACE_UNROLL
      for (int lane = 0; lane < tree_width; ++lane) {
        const auto range = distance_range(boxes[lane], local);
        squared[lane] = range.least_squared;
        bound = math::min(bound, range.most_squared);
      }
    }
    limit = math::min(limit, kernel::search_limit(bound, slack));

    const int first_child = size;
    HEADRACE_UNROLL
    for (int lane = 0; lane < tree_width; ++lane) {
      if (!(squared[lane] <= limit)) continue;
      if (is_leaf) {
        const std::uint32_t triangle = next.visit.target() * tree_width + lane;
        Real own = squared[lane];
        if constexpr (std::is_same_v<Real, double>) own = squared_distance(tree, triangle, point);
        if (own < best || (own == best && triangle < nearest)) nearest = triangle;
        best = math::min(best, own);
        continue;
      }
      // The nearest child ends on top.
      int place = size++;
      for (; place > first_child && stack[place - 1].least_squared < squared[lane]; --place) {
        stack[place] = stack[place - 1];
      }
      stack[place] = {squared[lane], next.visit.child(tree, lane)};
    }
  }
  return nearest;
}

template <class Real>
HEADRACE_KERNEL kernel::Field<double> distance_field(const kernel::TreeView& tree,
                                                     const Vec3d& point, double sign) {
  constexpr bool is_single = std::is_same_v<Real, float>;
  const kernel::LocalPoint<double> localized = localize(tree, point);
  const auto local = math::to_vec3<float>(localized.point);
  const std::uint32_t triangle = nearest_triangle<Real>(tree, point, local);

  kernel::Measured<Real> measured;
  if constexpr (is_single) {
    const auto flat = reinterpret_cast<const Triangles*>(
        tree.leaves)[triangle / tree_width][triangle % tree_width];
    measured = {flat.frame, offset_from(flat, local)};
  } else {
    measured = measure_triangle(tree, triangle, point);
  }
  const Real distance = length(measured.offset);
  return {sign * distance * (is_single ? localized.unit : 1),
          math::to_vec3(slope_of(measured, distance, Real(sign), Real(noise_of(tree, is_single))))};
}

/// The same, as one copy for all its callers.
template <class Real>
HEADRACE_ROUTINE kernel::Field<double> measure_distance(const kernel::TreeView& tree,
                                                        const Vec3d& point, double sign) {
  return distance_field<Real>(tree, point, sign);
}

/// Single precision only rules triangles out; those that remain are judged exactly.
HEADRACE_ROUTINE int count_crossings(const kernel::TreeView& tree,
                                     const kernel::AxisSegment& segment) {
  const kernel::LocalSegment local = localize(tree, segment);
  const auto touches = [&](const math::OrientedBox<float>& box) {
    return touches_segment(box, local.middle, local.half, kernel::TreeView::slack) != 0;
  };
  Visit stack[Visit::most_waiting];
  int size = 0;
  stack[size++] = {0};
  int total = 0;
  while (size > 0) {
    const Visit visit = stack[--size];
    if (visit.level() < tree.depth) {
      const Boxes boxes = Boxes::load(tree.nodes, visit.target());
      HEADRACE_UNROLL
      for (int lane = 0; lane < tree_width; ++lane) {
        if (touches(boxes[lane])) stack[size++] = visit.child(tree, lane);
      }
      continue;
    }
    const Triangles triangles = Triangles::load(tree.leaves, visit.target());
    std::uint32_t touched = 0;
    HEADRACE_UNROLL
    for (int lane = 0; lane < tree_width; ++lane) {
      touched |= std::uint32_t{touches(box_of(triangles[lane]))} << lane;
    }
    for (; touched != 0; touched &= touched - 1) {
      const auto face = tree.faces[visit.target() * tree_width + math::lowest_one(touched)];
      total += crossing(segment, tree.vertices[face.vertex[0]], tree.vertices[face.vertex[1]],
                        tree.vertices[face.vertex[2]]);
    }
  }
  return total;
}

HEADRACE_ROUTINE bool is_inside(const kernel::InsideView& inside, const Vec3d& point) {
  const auto cell = static_cast<std::size_t>(inside.winding.grid.cell_number(point));
  int number = int{inside.winding.cells[cell]};
  if (number == kernel::WindingView::crossed) {
    const auto way = inside.winding.way_out(point);
    number = way.number_at_end + count_crossings(inside.faces, way.segment);
    if (inside.is_open) number += count_crossings(inside.caps, way.segment);
  }
  if (inside.is_open && inside.holes.marked.contains(cell)) {
    return inside.holes.is_inside(number, point, cell);
  }
  return number > 0;
}

}  // namespace headrace::cuda
