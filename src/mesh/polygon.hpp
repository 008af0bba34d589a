#pragma once

#include <algorithm>
#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// Convex and flat.
using Polygon = std::vector<Vec3d>;

/// The point between `a` and `b` where a linear function with those values there is 0.
inline Vec3d zero_between(const Vec3d& a, const Vec3d& b, double at_a, double at_b) {
  return a + (b - a) * (at_a / (at_a - at_b));
}

/// Sutherland-Hodgman clipping (1974): the part of `polygon` where the linear `level` is 0 or more.
template <class Level>
Polygon clipped(const Polygon& polygon, const Level& level) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d& a = polygon[i];
    const Vec3d& b = polygon[(i + 1) % polygon.size()];
    const double at_a = level(a);
    const double at_b = level(b);
    if (at_a >= 0) kept.push_back(a);
    if (std::min(at_a, at_b) < 0 && std::max(at_a, at_b) > 0) {
      kept.push_back(zero_between(a, b, at_a, at_b));
    }
  }
  return kept;
}

inline Vec3d mean_of(const Polygon& polygon) {
  Vec3d sum{};
  for (const Vec3d& corner : polygon) sum = sum + (corner - polygon[0]);
  return polygon[0] + sum * (1 / static_cast<double>(polygon.size()));
}

}  // namespace headrace::mesh
