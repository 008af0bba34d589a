#pragma once

#include "math/aabb.hpp"

namespace headrace::math {

/// Three corners, counter-clockwise as seen from the front.
template <class Real>
struct Triangle3 {
  /// From the three numbers in `face`, which index `vertices`.
  template <class Vertices, class Face>
  HEADRACE_KERNEL static Triangle3 of(const Vertices& vertices, const Face& face) {
    return {to_vec3<Real>(vertices[face[0]]), to_vec3<Real>(vertices[face[1]]),
            to_vec3<Real>(vertices[face[2]])};
  }

  HEADRACE_KERNEL const Vec3<Real>& operator[](int i) const {
    return i == 0 ? a : (i == 1 ? b : c);
  }
  /// The triangle whose corners are `move(corner)`.
  template <class Move>
  auto map(const Move& move) const {
    return Triangle3<decltype(move(a).x)>{move(a), move(b), move(c)};
  }

  /// Points along the normal, and is as long as the area.
  HEADRACE_KERNEL Vec3<Real> vector_area() const { return cross(b - a, c - a) * Real(0.5); }
  HEADRACE_KERNEL Real area() const { return length(vector_area()); }
  /// A triangle of no area gets +z.
  HEADRACE_KERNEL Vec3<Real> unit_normal() const {
    return normalized(cross(b - a, c - a), {Real(0), Real(0), Real(1)});
  }
  Vec3<Real> centroid() const { return a + ((b - a) + (c - a)) * Real(1.0 / 3); }
  /// The signed volume of the tetrahedron from `apex`.
  Real volume(const Vec3<Real>& apex) const { return dot(a - apex, vector_area()) * Real(1.0 / 3); }
  Aabb bounds() const { return {min(a, min(b, c)), max(a, max(b, c))}; }

  Vec3<Real> a, b, c;
};

using Triangle = Triangle3<double>;

}  // namespace headrace::math
