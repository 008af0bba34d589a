#pragma once

#include "math/circle.hpp"
#include "math/vec3.hpp"

namespace headrace::kernel {

/// The triangle's solid angle at the origin, as a fraction of the sphere: positive from behind it,
/// negative from in front (Van Oosterom and Strackee 1983).
HEADRACE_KERNEL double winding_of_triangle(const Vec3d& a, const Vec3d& b, const Vec3d& c) {
  const double la = length(a);
  const double lb = length(b);
  const double lc = length(c);
  return ::atan2(dot(a, cross(b, c)),
                 la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb) /
         (2 * pi);
}

/// The far-field dipole term of that, for a surface at `centre` whose vector area is `area`.
HEADRACE_KERNEL double dipole_winding(const Vec3d& centre, const Vec3d& area) {
  const double squared = dot(centre, centre);
  return dot(centre, area) / (4 * pi * squared * sqrt(squared));
}

}  // namespace headrace::kernel
