#pragma once

#include "simd/lanes/closest_search.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// The direction, in the triangle's plane, that leads away from the edges that `foot` is near.
HEADRACE_KERNEL math::Vec3<Doubles> away_from_edges(const kernel::FlatTriangle<Doubles>& t,
                                                    const math::Vec3<Doubles>& foot, Doubles near) {
  const Doubles zero(0);
  const math::Vec3<Doubles> none{zero, zero, zero};
  const math::Vec3<Doubles> from_apex{foot.x, foot.y - t.height, zero};
  math::Vec3<Doubles> sum{zero, select(foot.y < near, Doubles(1), zero), zero};
  const auto add_side = [&](Doubles x, Doubles y) {
    const math::Vec3<Doubles> inward = normalized({x, y, zero}, none);
    sum = sum + select(dot(from_apex, inward) < near, inward, none);
  };
  add_side(t.height, -t.left);
  add_side(-t.height, -t.right);
  return normalized(sum, none);
}

inline void place_probes(const kernel::WideBvhView& bvh, const ProbeOffset& offset,
                         std::size_t count, const std::uint32_t* rows, const std::uint32_t* places,
                         Columns3 points, Columns3 probes, double* widths) {
  for (std::size_t first = 0; first < count; first += width) {
    std::uint32_t own_rows[width];
    std::uint32_t triangles[width];
    for (std::size_t lane = 0; lane < width; ++lane) {
      const std::size_t i = at_most(first + lane, count - 1);
      own_rows[lane] = rows != nullptr ? rows[i] : i;
      triangles[lane] = places[own_rows[lane]];
    }
    const Pairs pairs = gather_pairs(bvh, points, own_rows, triangles);
    const auto t = kernel::flatten_exactly(bvh, pairs.triangles);
    // The second step removes the rounding error of the first, which grows with the distance.
    math::Vec3<Doubles> foot = t.frame.point_in(pairs.points - pairs.triangles.a);
    for (int step = 0; step < 2; ++step) foot = foot - local_offset_from(t, foot);
    const Doubles aside = min(Doubles(offset.aside), t.height * Doubles(0.5));
    math::Vec3<Doubles> local =
        mul_add(away_from_edges(t, foot, Doubles(offset.near)), aside, foot);
    local.z = Doubles(offset.ahead);
    store(pairs.triangles.a + t.frame.vector_out(local - t.frame.offset), probes, first);
    t.height.store(widths + first);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
