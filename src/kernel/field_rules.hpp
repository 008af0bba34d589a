#pragma once

#include <cfloat>

#include "math/vec3.hpp"

// The rules by which fields are combined, probed and handed out.

namespace headrace::kernel {

/// The squared distance from `p` to an axis-aligned box, which may be infinite.
HEADRACE_KERNEL double squared_gap(const Vec3d& low, const Vec3d& high, const Vec3d& p) {
  const Vec3d gap = p - min(max(p, low), high);
  return dot(gap, gap);
}

/// Once a union's field has reached this, no further term can change the answer.
HEADRACE_KERNEL double settled_field(bool sign_only) { return sign_only ? 0x1p-1000 : HUGE_VAL; }

/// Whether a term can raise a union's field above `best`, from outside the term's box.
HEADRACE_KERNEL bool may_raise(double best, double gap_squared) {
  const double shortfall = min(best, 0.0);
  return gap_squared <= shortfall * shortfall;
}

/// From beyond this a shape is a point, and squares may overflow.
HEADRACE_KERNEL double horizon_for(double tolerance) { return 0x1p92 * tolerance; }

HEADRACE_KERNEL double reach_of(const Vec3d& p) { return max(abs(p.x), max(abs(p.y), abs(p.z))); }

/// Whether the field of a point beyond the horizon should be taken from the point on the horizon in
/// its direction. A point far along a channel is still near its walls.
HEADRACE_KERNEL bool scales_from_horizon(double own, double on_horizon, double horizon) {
  return !(abs(on_horizon) < horizon / 4 && abs(own) < HUGE_VAL);
}

/// 0 where there is no inside to measure from, and where the sign is known, of that sign in spite
/// of rounding.
HEADRACE_KERNEL double finished_value(double value, double known_sign) {
  const double finite = abs(value) < HUGE_VAL ? value : 0;
  return known_sign == 0 ? finite : known_sign * max(known_sign * finite, double{FLT_MIN});
}

/// Steps to points all round a possible seam. They lie off every axis and diagonal, along which
/// seams are likely to run.
HEADRACE_KERNEL Vec3d seam_step(int corner, int dims, double tolerance) {
  Vec3d step{4.0, 5.3, 7.1};
  for (int axis = 0; axis < 3; ++axis) {
    step[axis] *= axis >= dims ? 0 : ((corner >> axis & 1) != 0 ? tolerance : -tolerance);
  }
  return step;
}

/// A step that leaves a sliver as wide as the tolerance: along an axis, and within the face if
/// `normal` is not 0.
HEADRACE_KERNEL Vec3d sliver_step(int axis, double side, double tolerance, const Vec3d& normal) {
  Vec3d step{};
  step[axis] = side * 64 * tolerance;
  return step - normal * dot(normal, step);
}

/// A primitive whose field is farther from 0 than this has no face at the point.
HEADRACE_KERNEL double coincidence_reach(double tolerance) { return 2 * tolerance; }

}  // namespace headrace::kernel
