#pragma once

#include <cstring>

#include "backend/cuda/threads/row.hpp"
#include "kernel/closest_triangle.hpp"
#include "kernel/winding.hpp"

// A thread goes down a mesh's BVH depth first, with a stack of its own.

namespace headrace::cuda {

/// The boxes of a node or the triangles of a leaf, as the BVH stores them.
template <class Record>
struct Siblings {
  static constexpr int field_count = sizeof(Record) / sizeof(float);
  struct alignas(sizeof(float) * bvh_width) Lanes {
    float lanes[bvh_width];
  };

  HEADRACE_KERNEL static Siblings load(math::Span<float> all, std::uint32_t index) {
    return reinterpret_cast<const Siblings*>(all.data)[index];
  }
  HEADRACE_KERNEL Record operator[](int lane) const {
    float own[field_count];
    HEADRACE_UNROLL
    for (int i = 0; i < field_count; ++i) own[i] = fields[i].lanes[lane];
    Record record;
    memcpy(&record, own, sizeof record);
    return record;
  }

  Lanes fields[field_count];
};

using Boxes = Siblings<math::OrientedBox<float>>;
using Triangles = Siblings<kernel::FlatTriangle<float>>;

/// A node or a leaf, and its level.
struct Visit {
  static constexpr int level_bits = 5;
  /// Enough for a BVH of 2^32 triangles.
  static constexpr int most_waiting = (bvh_width - 1) * 16 + 1;

  HEADRACE_KERNEL int level() const { return static_cast<int>(bits % (1U << level_bits)); }
  HEADRACE_KERNEL std::uint32_t target() const { return bits >> level_bits; }
  HEADRACE_KERNEL Visit child(const kernel::WideBvhView& bvh, int lane) const {
    return {(bvh.first_child[target()] + lane) << level_bits | (level() + 1)};
  }

  std::uint32_t bits;
};

HEADRACE_ROUTINE double squared_distance(const kernel::WideBvhView& bvh, std::uint32_t triangle,
                                         const Vec3d& point) {
  const Vec3d offset = exact_separation(bvh, bvh.triangle(triangle), point).offset;
  return dot(offset, offset);
}

/// The triangle's place in leaf order; the first, of equal distances. The search is in single
/// precision. For full precision every triangle within the slack of the best is compared again, and
/// is shown to `ties` unless that is null.
template <class Real>
HEADRACE_KERNEL std::uint32_t closest_triangle(const kernel::WideBvhView& bvh, const Vec3d& point,
                                               const math::Vec3f& local,
                                               kernel::TieBreak* ties = nullptr) {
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
  std::uint32_t closest = 0;

  while (size > 0) {
    const Waiting next = stack[--size];
    if (next.least_squared > limit) continue;
    const bool is_leaf = next.visit.level() == bvh.depth;
    float squared[bvh_width];
    float bound = HUGE_VALF;
    if (is_leaf) {
      const Triangles triangles = Triangles::load(bvh.leaves, next.visit.target());
      HEADRACE_UNROLL
      for (int lane = 0; lane < bvh_width; ++lane) {
        const math::Vec3f offset = offset_from(triangles[lane], local);
        squared[lane] = dot(offset, offset);
        bound = math::min(bound, squared[lane]);
      }
    } else {
      const Boxes boxes = Boxes::load(bvh.nodes, next.visit.target());
      HEADRACE_UNROLL
      for (int lane = 0; lane < bvh_width; ++lane) {
        const auto range = distance_range(boxes[lane], local);
        squared[lane] = range.least_squared;
        bound = math::min(bound, range.most_squared);
      }
    }
    limit = math::min(limit, kernel::search_limit(bound, slack));

    const int first_child = size;
    HEADRACE_UNROLL
    for (int lane = 0; lane < bvh_width; ++lane) {
      if (!(squared[lane] <= limit)) continue;
      if (is_leaf) {
        const std::uint32_t triangle = next.visit.target() * bvh_width + lane;
        Real own = squared[lane];
        if constexpr (std::is_same_v<Real, double>) own = squared_distance(bvh, triangle, point);
        if (ties != nullptr) ties->consider(bvh, triangle, own);
        if (own < best || (own == best && triangle < closest)) closest = triangle;
        best = math::min(best, own);
        continue;
      }
      // The nearest child ends on top.
      int place = size++;
      for (; place > first_child && stack[place - 1].least_squared < squared[lane]; --place) {
        stack[place] = stack[place - 1];
      }
      stack[place] = {squared[lane], next.visit.child(bvh, lane)};
    }
  }
  return closest;
}

template <class Real>
HEADRACE_KERNEL Field distance_field(const kernel::WideBvhView& bvh, const Vec3d& point,
                                     double sign) {
  constexpr bool is_single = std::is_same_v<Real, float>;
  const kernel::LocalPoint<double> localized = localize(bvh, point);
  const auto local = math::to_vec3<float>(localized.point);
  const std::uint32_t triangle = closest_triangle<Real>(bvh, point, local);

  kernel::Separation<Real> found;
  if constexpr (is_single) {
    const auto flat = reinterpret_cast<const Triangles*>(
        bvh.leaves.data)[triangle / bvh_width][triangle % bvh_width];
    found = {flat.frame, offset_from(flat, local)};
  } else {
    found = exact_separation(bvh, bvh.triangle(triangle), point);
  }
  const Real distance = length(found.offset);
  return {sign * distance * (is_single ? localized.unit : 1),
          math::to_vec3(gradient_of(found, distance, Real(sign), Real(noise_of(bvh, is_single))))};
}

/// The same, as one copy for all its callers.
template <class Real>
HEADRACE_ROUTINE Field shared_distance_field(const kernel::WideBvhView& bvh, const Vec3d& point,
                                             double sign) {
  return distance_field<Real>(bvh, point, sign);
}

/// The closest point, its normal, and the mesh's own part and face.
HEADRACE_ROUTINE Hit closest_on_mesh(const kernel::Leaf& leaf, const Vec3d& point) {
  kernel::WideBvhView bvh = leaf.solid->boundary;
  bvh.moved_by = leaf.moved_by;
  kernel::TieBreak ties(bvh, point);
  closest_triangle<double>(bvh, point, math::to_vec3<float>(localize(bvh, point).point), &ties);
  const std::uint32_t id = bvh.ids[ties.triangle()];
  Hit hit{.part = 1.0 * bvh.labels.part(id), .face = 1.0 * bvh.labels.face(id)};
  project(bvh, bvh.triangle(ties.triangle()), point, hit);
  return hit;
}

/// Single precision only rules triangles out; those that remain are judged exactly.
HEADRACE_ROUTINE int count_crossings(const kernel::WideBvhView& bvh,
                                     const kernel::AxisSegment& segment) {
  const kernel::LocalSegment local = localize(bvh, segment);
  const auto touches = [&](const math::OrientedBox<float>& box) {
    return touches_segment(box, local.middle, local.half, kernel::WideBvhView::slack) != 0;
  };
  Visit stack[Visit::most_waiting];
  int size = 0;
  stack[size++] = {0};
  int total = 0;
  while (size > 0) {
    const Visit visit = stack[--size];
    if (visit.level() < bvh.depth) {
      const Boxes boxes = Boxes::load(bvh.nodes, visit.target());
      HEADRACE_UNROLL
      for (int lane = 0; lane < bvh_width; ++lane) {
        if (touches(boxes[lane])) stack[size++] = visit.child(bvh, lane);
      }
      continue;
    }
    const Triangles triangles = Triangles::load(bvh.leaves, visit.target());
    std::uint32_t touched = 0;
    HEADRACE_UNROLL
    for (int lane = 0; lane < bvh_width; ++lane) {
      touched |= std::uint32_t{touches(box_of(triangles[lane]))} << lane;
    }
    for (; touched != 0; touched &= touched - 1) {
      const math::Triangle t = bvh.triangle(visit.target() * bvh_width + math::lowest_one(touched));
      total += crossing(segment, t.a, t.b, t.c);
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
    if (!inside.caps.faces.empty()) number += count_crossings(inside.caps, way.segment);
  }
  const bool is_near_hole = !inside.near_holes.bits.empty() && inside.near_holes.contains(cell) &&
                            inside.winding.box.squared_distance(point) == 0;
  return is_near_hole ? inside.hole_caps.leave_inside(number, point) : number > 0;
}

}  // namespace headrace::cuda
