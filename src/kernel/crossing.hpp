#pragma once

#include "math/vec3.hpp"

namespace headrace::kernel {

/// a * b - c * d, with the right sign and almost every digit (Kahan).
HEADRACE_KERNEL double difference_of_products(double a, double b, double c, double d) {
  const double rounded = c * d;
  return ::fma(a, b, -rounded) + ::fma(-c, d, rounded);
}

/// A segment from `start`, along one axis, by a signed `length`.
struct AxisSegment {
  Vec3d start;
  double length;
  int axis;
};

/// 1 if the segment leaves through the triangle's front, -1 if it enters there, else 0.
///
/// Signs are exact, and ties fall as if the segment were moved sideways by an infinitesimal. So
/// a segment through an edge or a corner crosses a closed surface exactly as often as its
/// neighbours do.
HEADRACE_KERNEL int crossing(const AxisSegment& segment, const Vec3d& a, const Vec3d& b,
                             const Vec3d& c) {
  const int u = (segment.axis + 1) % 3;
  const int v = (segment.axis + 2) % 3;
  const auto seen_along_axis = [&](const Vec3d& corner) {
    const Vec3d p = corner - segment.start;
    return Vec3d{p[u], p[v], p[segment.axis]};
  };
  const Vec3d corners[3] = {seen_along_axis(a), seen_along_axis(b), seen_along_axis(c)};

  int turns = 0;
  double weights = 0;
  double weighted_depth = 0;
  for (int i = 0; i < 3; ++i) {
    const Vec3d& p = corners[(i + 1) % 3];
    const Vec3d& q = corners[(i + 2) % 3];
    const double weight = difference_of_products(p.x, q.y, p.y, q.x);
    const double side = weight != 0 ? weight : (p.y != q.y ? p.y - q.y : q.x - p.x);
    turns += static_cast<int>(side > 0) - static_cast<int>(side < 0);
    weights += weight;
    weighted_depth += weight * corners[i].z;
  }
  if (turns != 3 && turns != -3) return 0;
  const double fraction = weighted_depth / weights / segment.length;
  if (!(fraction > 0 && fraction <= 1)) return 0;
  return (turns > 0) == (segment.length > 0) ? 1 : -1;
}

}  // namespace headrace::kernel
