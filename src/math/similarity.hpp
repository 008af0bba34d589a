#pragma once

#include "math/vec3.hpp"

namespace headrace::math {

/// Turns, then scales, then moves.
template <class Real>
struct Similarity {
  static constexpr int operand_count = 13;

  /// Where the turn takes each axis.
  Vec3<Real> axes[3];
  Vec3<Real> offset;
  Real scale;

  /// From operands in the order of the members.
  template <class Operand>
  HEADRACE_KERNEL static Similarity from(const Operand& operand) {
    const auto triple = [&](int i) {
      return Vec3<Real>{operand(i), operand(i + 1), operand(i + 2)};
    };
    return {{triple(0), triple(3), triple(6)}, triple(9), operand(12)};
  }

  HEADRACE_KERNEL Vec3<Real> turn(const Vec3<Real>& v) const {
    return mul_add(axes[0], v.x, mul_add(axes[1], v.y, axes[2] * v.z));
  }
  HEADRACE_KERNEL Vec3<Real> apply(const Vec3<Real>& p) const {
    return mul_add(turn(p), scale, offset);
  }
  HEADRACE_KERNEL Vec3<Real> undo(const Vec3<Real>& p) const {
    const Vec3<Real> v = p - offset;
    return Vec3<Real>{dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)} * (Real(1) / scale);
  }
};

}  // namespace headrace::math
