#pragma once

#include "math/circle.hpp"
#include "math/vec3.hpp"

namespace headrace::kernel {

/// A hit in a plane.
template <class Real>
struct Hit2 {
  Real value;
  Vec2<Real> gradient;
  Vec2<Real> normal{};
  Real part{};
};

template <class Real>
HEADRACE_KERNEL Hit2<Real> circle_field(Real x, Real y, Real radius) {
  const Real norm = sqrt(mul_add(x, x, y * y));
  const Real scale = Real(1) / norm;
  const auto off_centre = norm > Real(0);
  const Vec2<Real> normal{select(off_centre, x * scale, Real(1)),
                          select(off_centre, y * scale, Real(0))};
  return {radius - norm, {-normal.x, -normal.y}, normal};
}

}  // namespace headrace::kernel
