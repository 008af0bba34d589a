#pragma once

#include <cmath>

#include "headrace/bounds.hpp"
#include "kernel/field_rules.hpp"

namespace headrace::shape {

/// An axis-aligned box to compute with. It may be infinite, and starts out empty.
struct Box {
  static Box everything() { return {-Box().low, -Box().high}; }
  static Box of(const Bounds& b) { return {math::to_vec3(b.low), math::to_vec3(b.high)}; }

  Bounds bounds() const { return {{low.x, low.y, low.z}, {high.x, high.y, high.z}}; }
  math::Vec3d sides() const { return high - low; }
  math::Vec3d centre() const { return low + sides() * 0.5; }
  /// One of 8.
  math::Vec3d corner(std::size_t i) const {
    return {(i & 1) != 0 ? high.x : low.x, (i & 2) != 0 ? high.y : low.y,
            (i & 4) != 0 ? high.z : low.z};
  }
  double diagonal() const { return length(sides()); }
  bool is_empty() const { return !(low.x <= high.x && low.y <= high.y && low.z <= high.z); }
  bool holds(const Box& other) const { return (*this | other).bounds() == bounds(); }
  Box grown(const math::Vec3d& by) const { return {low - by, high + by}; }
  Box grown(double by) const { return grown({by, by, by}); }
  /// The largest magnitude of a coordinate.
  double magnitude() const {
    const math::Vec3d far = max(-low, high);
    return math::max(far.x, math::max(far.y, far.z));
  }
  double squared_distance(const math::Vec3d& p) const { return kernel::squared_gap(low, high, p); }

  friend Box operator|(const Box& a, const Box& b) {
    return {min(a.low, b.low), max(a.high, b.high)};
  }
  friend Box operator&(const Box& a, const Box& b) {
    const Box both{max(a.low, b.low), min(a.high, b.high)};
    return both.is_empty() ? Box() : both;
  }

  math::Vec3d low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  math::Vec3d high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
};

}  // namespace headrace::shape
