#pragma once

#include "math/vec3.hpp"

namespace headrace::math {

/// Rotates, then scales, then translates.
template <class Real>
struct Similarity {
  static constexpr int operand_count = 13;

  /// Where the rotation takes each axis.
  Vec3<Real> axes[3];
  Vec3<Real> offset;
  Real scale;

  HEADRACE_KERNEL static Similarity identity() {
    return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}, 1};
  }
  /// From operands in the order of the members.
  template <class Operand>
  HEADRACE_KERNEL static Similarity from(const Operand& operand) {
    const auto triple = [&](int i) {
      return Vec3<Real>{operand(i), operand(i + 1), operand(i + 2)};
    };
    return {{triple(0), triple(3), triple(6)}, triple(9), operand(12)};
  }

  template <class Other>
  HEADRACE_KERNEL Similarity<Other> as() const {
    return {{to_vec3<Other>(axes[0]), to_vec3<Other>(axes[1]), to_vec3<Other>(axes[2])},
            to_vec3<Other>(offset),
            Other(scale)};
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
