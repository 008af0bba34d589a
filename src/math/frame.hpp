#pragma once

#include "math/vec3.hpp"

namespace headrace::math {

/// Orthonormal coordinates: along axis i, a point p is at dot(axes[i], p) + offset[i].
template <class Real>
struct Frame {
  Vec3<Real> axes[3];
  Vec3<Real> offset;

  HEADRACE_KERNEL Real coordinate(int i, const Vec3<Real>& p) const {
    return mul_add(axes[i].x, p.x, mul_add(axes[i].y, p.y, mul_add(axes[i].z, p.z, offset[i])));
  }
  HEADRACE_KERNEL Vec3<Real> point_in(const Vec3<Real>& p) const {
    return {coordinate(0, p), coordinate(1, p), coordinate(2, p)};
  }
  HEADRACE_KERNEL Vec3<Real> vector_in(const Vec3<Real>& v) const {
    return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)};
  }
  HEADRACE_KERNEL Vec3<Real> vector_out(const Vec3<Real>& v) const {
    return mul_add(axes[0], v.x, mul_add(axes[1], v.y, axes[2] * v.z));
  }
  HEADRACE_KERNEL void set_origin(const Vec3<Real>& origin) { offset = -vector_in(origin); }
};

/// Some unit vector at right angles to the unit vector `v`.
template <class Real>
HEADRACE_KERNEL Vec3<Real> perpendicular(const Vec3<Real>& v) {
  // Duff et al. 2017: no square root, and no direction in which it loses accuracy.
  const Real sign = select(v.z < Real(0), Real(-1), Real(1));
  const Real ratio = -v.x / (sign + v.z);
  return {mul_add(sign * v.x, ratio, Real(1)), sign * v.y * ratio, -sign * v.x};
}

/// A box with axes of its own.
template <class Real>
struct OrientedBox {
  Frame<Real> frame;
  Vec3<Real> low, high;
};

template <class Real>
struct DistanceRange {
  Real least_squared, most_squared;
};

/// The vector from the box's nearest point to one that is given in the box's frame.
template <class Real>
HEADRACE_KERNEL Vec3<Real> gap_to(const OrientedBox<Real>& box, const Vec3<Real>& local) {
  return local - min(max(local, box.low), box.high);
}

/// Bounds the distance from `p` to a surface that is in `box` and passes through its origin.
template <class Real>
HEADRACE_KERNEL DistanceRange<Real> distance_range(const OrientedBox<Real>& box,
                                                   const Vec3<Real>& p) {
  const Vec3<Real> local = box.frame.point_in(p);
  const Vec3<Real> gap = gap_to(box, local);
  return {dot(gap, gap), dot(local, local)};
}

/// Whether the segment from `middle - half` to `middle + half` comes within `slack` of `box`,
/// judged on the six axes that can separate them.
template <class Real>
HEADRACE_KERNEL auto touches_segment(const OrientedBox<Real>& box, const Vec3<Real>& middle,
                                     const Vec3<Real>& half, Real slack) {
  const Vec3<Real> reach = mul_add(box.high - box.low, Real(0.5), {slack, slack, slack});
  const Vec3<Real> m = mul_add(box.high + box.low, Real(-0.5), box.frame.point_in(middle));
  const Vec3<Real> h = box.frame.vector_in(half);
  const Vec3<Real> span{abs(h.x), abs(h.y), abs(h.z)};
  const Vec3<Real> moment = cross(m, h);
  return (abs(m.x) <= reach.x + span.x) & (abs(m.y) <= reach.y + span.y) &
         (abs(m.z) <= reach.z + span.z) &
         (abs(moment.x) <= mul_add(reach.y, span.z, reach.z * span.y)) &
         (abs(moment.y) <= mul_add(reach.z, span.x, reach.x * span.z)) &
         (abs(moment.z) <= mul_add(reach.x, span.y, reach.y * span.x));
}

}  // namespace headrace::math
