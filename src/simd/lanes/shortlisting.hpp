#pragma once

#include "simd/lanes/closest_search.hpp"

namespace headrace::simd::HEADRACE_SIMD {

HEADRACE_KERNEL math::Vec3<Floats> offset_from(const math::OrientedBox<Floats>& boxes,
                                               const math::Vec3<Floats>& point) {
  return math::gap_to(boxes, boxes.frame.point_in(point));
}

/// Rules out rivals that are nowhere in a cube as near as one given triangle, in two ways. Each
/// needs checking only at the corners.
///
/// - The distance to a convex set is a convex function. So a rival is out if its tangent plane at
///   the centre is above the triangle's distance.
/// - Two points are equally near on a plane. So a rival is out if it is farther than one fixed
///   point of the triangle. That is the better test far from a convex place.
class CubeTest {
 public:
  CubeTest(const kernel::WideBvhView& bvh, const Cube& cube, std::uint32_t triangle)
      : cube_(cube), centre_(math::to_vec3<Floats>(cube.centre)), half_side_(cube.half_side) {
    std::uint32_t triangles[width];
    for (std::uint32_t& one : triangles) one = triangle;
    const auto flat = gather_triangles(bvh, triangles);
    const auto foot = centre_ - flat.frame.vector_out(offset_from(flat, centre_));
    // Covers the rounding here and in a search, and points that miss the cube by rounding.
    const Floats margin(4 * kernel::slack_at(cube.centre));
    Floats least_gain(HUGE_VALF);
    for (std::size_t first = 0; first < 8; first += width) {
      StagedVec3<float> corners;
      for (std::size_t lane = 0; lane < width; ++lane) {
        corners.set(lane, cube.toward(first + lane, 1));
      }
      const Floats to_triangle = length(offset_from(flat, corners.load()));
      const Floats to_foot = length(corners.load() - foot);
      (to_triangle + margin).store(to_triangle_ + first);
      ((to_foot + margin) * (to_foot + margin)).store(squared_to_foot_ + first);
      least_gain = min(least_gain, (to_triangle - to_foot) * to_foot);
    }
    tries_foot_ = least(least_gain) > -0.5F * cube.half_side * cube.half_side;
  }

  /// For boxes or triangles.
  template <class Rivals>
  HEADRACE_KERNEL Mask<float> spares(const Rivals& rivals) const {
    const Mask<float> spared = spares(rivals.frame, offset_from(rivals, centre_));
    if (!tries_foot_ || !any(spared)) return spared;
    Floats least_excess(HUGE_VALF);
    for (std::uint32_t corner = 0; corner < 8; ++corner) {
      const auto offset = offset_from(rivals, math::to_vec3<Floats>(cube_.toward(corner, 1)));
      least_excess = min(least_excess, dot(offset, offset) - Floats(squared_to_foot_[corner]));
    }
    return spared & (least_excess <= Floats(0));
  }

 private:
  HEADRACE_KERNEL Mask<float> spares(const math::Frame<Floats>& frame,
                                     const math::Vec3<Floats>& offset) const {
    const Floats distance = length(offset);
    const auto rise = frame.vector_out(offset) * (half_side_ / max(distance, half_side_));
    Floats shortfall(-HUGE_VALF);
    for (int corner = 0; corner < 4; ++corner) {
      const Floats level =
          ((corner & 1) != 0 ? rise.x : -rise.x) + ((corner & 2) != 0 ? rise.y : -rise.y);
      const Floats below = Floats(to_triangle_[corner]) + rise.z;
      const Floats above = Floats(to_triangle_[corner + 4]) - rise.z;
      shortfall = max(shortfall, max(below, above) - level);
    }
    // What is within half a side of the centre is always spared, so its slope need not be right.
    return distance <= max(shortfall, half_side_);
  }

  Cube cube_;
  math::Vec3<Floats> centre_;
  Floats half_side_;
  // From each corner.
  float to_triangle_[width < 8 ? 8 : width];
  float squared_to_foot_[width < 8 ? 8 : width];
  bool tries_foot_;
};

/// Follows `outer` down the BVH, and keeps the level from which a search should cost least.
inline void shortlist(const kernel::WideBvhView& bvh, const CubeTest& test, const Shortlist& outer,
                      Shortlist& best) {
  constexpr std::size_t most_tested = 2 * Shortlist::capacity;
  std::uint32_t lists[2][most_tested * width];
  std::size_t count = outer.count;
  for (std::size_t i = 0; i < count; ++i) lists[outer.level % 2][i] = outer.targets[i];

  std::size_t least_cost = ~std::size_t{0};
  for (int level = outer.level; level <= bvh.depth && count <= most_tested; ++level) {
    std::uint32_t* const targets = lists[level % 2];
    std::uint32_t* const children = lists[1 - level % 2];
    std::uint32_t* end = children;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t target = targets[kept] = targets[i];
      const bool is_leaf = level == bvh.depth;
      const Mask<float> spared = is_leaf ? test.spares(load_triangles(leaf_fields(bvh, target)))
                                         : test.spares(load_boxes(node_fields(bvh, target)));
      if (!is_leaf) end = append_if(spared, bvh.first_child[target], 0, end);
      kept += static_cast<std::size_t>(any(spared));
    }
    const std::size_t cost = Shortlist::cost(kept, bvh.depth - level);
    if (kept <= Shortlist::capacity && cost <= least_cost) {
      least_cost = cost;
      best.count = static_cast<std::uint8_t>(kept);
      best.level = static_cast<std::uint8_t>(level);
      for (std::size_t i = 0; i < kept; ++i) best.targets[i] = targets[i];
    }
    count = end - children;
  }
}

inline void shortlist_octants(const kernel::WideBvhView& bvh, const Cube& cube,
                              const Shortlist& whole, Shortlist* octants) {
  LocalQuery centres[8];
  std::uint32_t rows[8];
  Visit visits[8 * Shortlist::capacity + width];
  Visit* end = visits;
  for (std::uint32_t i = 0; i < 8; ++i) {
    centres[i] = {cube.toward(i, 0.5F), kernel::slack_at(cube.toward(i, 0.5F))};
    rows[i] = i;
    end = append_visits(whole, i, end);
  }
  ClosestSearch<float> search(bvh, centres, {}, rows, 8);
  search.descend(whole.level, visits, end - visits);
  for (std::size_t i = 0; i < 8; ++i) {
    const CubeTest test(bvh, {centres[i].local, cube.half_side / 2}, search.closest_to(i));
    shortlist(bvh, test, whole, octants[i]);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
