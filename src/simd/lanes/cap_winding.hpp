#pragma once

#include "kernel/holes.hpp"
#include "simd/kernels.hpp"
#include "simd/lanes/bvh_access.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// atan2, to 2e-5 and to a relative 2e-4 (Abramowitz and Stegun, 4.4.47).
HEADRACE_KERNEL Floats rough_angle(Floats y, Floats x) {
  const Floats t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), Floats(1e-37));
  Floats series(0.0208351);
  for (const double term : {-0.0851330, 0.1801410, -0.3302995, 0.9998660}) {
    series = mul_add(series, t * t, Floats(term));
  }
  Floats angle = select(abs(y) > abs(x), Floats(math::pi / 2) - series * t, series * t);
  angle = select(x < Floats(0), Floats(math::pi) - angle, angle);
  return select(y < Floats(0), -angle, angle);
}

/// As kernel::winding_of_triangle, or NaN where single precision cannot be trusted.
HEADRACE_KERNEL Floats rough_winding(const kernel::FlatTriangle<Floats>& t,
                                     const math::Vec3<Floats>& point) {
  const math::Vec3<Floats> p = t.frame.point_in(point);
  const math::Vec3<Floats> a{-t.left - p.x, -p.y, -p.z};
  const math::Vec3<Floats> b{t.right - p.x, -p.y, -p.z};
  const math::Vec3<Floats> c{-p.x, t.height - p.y, -p.z};
  const Floats la = length(a);
  const Floats lb = length(b);
  const Floats lc = length(c);
  const Floats y = -p.z * (t.left + t.right) * t.height;
  const Floats x = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb;
  const math::Vec3<Floats> offset = local_offset_from(t, p);
  const Mask<float> is_sure =
      (dot(offset, offset) > Floats(0x1p-28)) & (abs(x) + abs(y) > la * lb * lc * Floats(1e-4));
  const Floats winding = select(is_sure, rough_angle(y, x) * Floats(0.5 / math::pi), Floats(NAN));
  return select(t.frame.offset.z < Floats(kernel::WideBvhView::unused_offset), winding, Floats(0));
}

/// Sums the winding number of a BVH's triangles for one group of points, which lie near them.
class WindingSum {
 public:
  WindingSum(const kernel::WideBvhView& bvh, const float* dipoles) : bvh_(bvh), dipoles_(dipoles) {}

  void run(std::size_t count, Columns3 points, double* windings) {
    Visit roots[group_size];
    for (std::size_t query = 0; query < count; ++query) {
      const math::Vec3d point{points.x[query], points.y[query], points.z[query]};
      local_[query] = math::to_vec3<float>((point - bvh_.centre) * bvh_.scale);
      sums_[query] = Floats(0);
      roots[query] = query;
    }
    descend(0, roots, count);
    for (std::size_t query = 0; query < count; ++query) windings[query] = sum(sums_[query]);
  }

 private:
  void descend(int level, const Visit* visits, std::size_t count) {
    for (std::size_t first = 0; first < count; first += visits_at_once) {
      Visit next[visits_at_once * width];
      Visit* end = next;
      for (std::size_t i = first; i < at_most(first + visits_at_once, count); ++i) {
        const std::size_t target = target_of(visits[i]);
        const auto point = math::to_vec3<Floats>(local_[query_of(visits[i])]);
        Floats& total = sums_[query_of(visits[i])];
        if (level == bvh_.depth) {
          total = total + rough_winding(load_triangles(leaf_fields(bvh_, target)), point);
          continue;
        }
        const float* const fields = dipoles_ + target * kernel::dipole_fields * width;
        const kernel::Dipole<Floats> dipoles{load_vec3(fields), load_vec3(fields + 3 * width),
                                             Floats::load(fields + 6 * width),
                                             Floats::load(fields + 7 * width)};
        const Mask<float> is_far = dipoles.is_far_from(point, Floats(0.01));
        total = total + select(is_far, dipoles.winding_at(point), Floats(0));
        end = append_children(bvh_, visits[i], !is_far, end);
      }
      if (level < bvh_.depth) descend(level + 1, next, end - next);
    }
  }

  const kernel::WideBvhView& bvh_;
  const float* dipoles_;
  math::Vec3f local_[group_size];
  Floats sums_[group_size];
};

inline void estimate_winding(const kernel::WideBvhView& bvh, const float* dipoles,
                             std::size_t count, Columns3 points, double* windings) {
  for (std::size_t first = 0; first < count; first += group_size) {
    WindingSum(bvh, dipoles)
        .run(at_most(group_size, count - first), from_row(points, first), windings + first);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
