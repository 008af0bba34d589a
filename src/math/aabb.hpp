#pragma once

#include <cstddef>

#include "headrace/bounds.hpp"
#include "math/vec3.hpp"

namespace headrace::math {

/// An axis-aligned bounding box. It may be infinite, and is empty by default.
struct Aabb {
  static Aabb everything() { return {-Aabb().low, -Aabb().high}; }
  static Aabb of(const Bounds& b) { return {to_vec3(b.low.data()), to_vec3(b.high.data())}; }
  Bounds bounds() const { return {{low.x, low.y, low.z}, {high.x, high.y, high.z}}; }

  void add(const Vec3d& point) { *this = {min(low, point), max(high, point)}; }
  Aabb grown(const Vec3d& by) const { return {low - by, high + by}; }
  Aabb grown(double by) const { return grown({by, by, by}); }

  Vec3d sides() const { return high - low; }
  Vec3d centre() const { return (low + high) * 0.5; }
  /// Bits 0, 1 and 2 of `i` choose the high end of x, y and z.
  Vec3d corner(std::size_t i) const {
    return {(i & 1) != 0 ? high.x : low.x, (i & 2) != 0 ? high.y : low.y,
            (i & 4) != 0 ? high.z : low.z};
  }
  double diagonal() const { return length(sides()); }
  int longest_axis() const { return greatest_axis(sides()); }
  double longest_side() const { return sides()[longest_axis()]; }
  /// The largest magnitude of a coordinate.
  double magnitude() const { return max(max_norm(low), max_norm(high)); }

  bool is_empty() const { return !(low.x <= high.x && low.y <= high.y && low.z <= high.z); }
  bool is_finite() const { return magnitude() < HUGE_VAL; }
  bool contains(const Aabb& other) const { return (*this | other).bounds() == bounds(); }
  bool overlaps(const Aabb& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y && low.z <= other.high.z && other.low.z <= high.z;
  }
  /// It is 0 for a point within the box.
  HEADRACE_KERNEL double squared_distance(const Vec3d& point) const {
    const Vec3d gap = point - min(max(point, low), high);
    return dot(gap, gap);
  }

  friend Aabb operator|(const Aabb& a, const Aabb& b) {
    return {min(a.low, b.low), max(a.high, b.high)};
  }
  friend Aabb operator&(const Aabb& a, const Aabb& b) {
    const Aabb both{max(a.low, b.low), min(a.high, b.high)};
    return both.is_empty() ? Aabb() : both;
  }

  Vec3d low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vec3d high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
};

}  // namespace headrace::math
