#pragma once

#include "kernel/hit.hpp"
#include "kernel/mesh_views.hpp"

// What comes before and after the search for a point's closest triangle.

namespace headrace::kernel {

template <class Real>
struct LocalPoint {
  Vec3<Real> point;
  /// The length, in the mesh's units, of a unit of the point's coordinates.
  Real unit;
};

/// The point in the BVH's coordinates, pulled in if it is very far.
template <class Real>
HEADRACE_KERNEL LocalPoint<Real> localize(const WideBvhView& bvh, const Vec3<Real>& point) {
  const Vec3<Real> local = (point - to_vec3<Real>(bvh.centre)) * Real(bvh.scale);
  const Real farthest(WideBvhView::farthest);
  const Real pull = farthest / max(farthest, max_norm(local));
  return {local * pull, Real(1 / bvh.scale) / pull};
}

/// An upper bound on the rounding error of a local point's distances in single precision.
HEADRACE_KERNEL float slack_at(const Vec3f& local) {
  return WideBvhView::slack * max(1.0F, max_norm(local));
}

/// A search can rule out whatever is farther than this. Both the result and `best` are squared.
template <class Real>
HEADRACE_KERNEL Real search_limit(Real best, Real slack) {
  const Real limit = sqrt(best) + slack;
  return limit * limit;
}

/// A triangle's frame, and in that frame the vector from its closest point to a query.
template <class Real>
struct Separation {
  Frame<Real> frame;
  Vec3<Real> offset;
};

/// In the mesh's own units, with the first corner as the origin so that no digits are lost.
template <class Real>
HEADRACE_KERNEL FlatTriangle<Real> flatten_exactly(const WideBvhView& bvh,
                                                   const Triangle3<Real>& t) {
  const Real zero(0);
  return flatten<Real>({zero, zero, zero}, t.b - t.a, t.c - t.a, Real(0x1p-60 / bvh.scale));
}

template <class Real>
HEADRACE_KERNEL Separation<Real> exact_separation(const WideBvhView& bvh, const Triangle3<Real>& t,
                                                  const Vec3<Real>& point) {
  const FlatTriangle<Real> flat = flatten_exactly(bvh, t);
  return {flat.frame, offset_from(flat, point - t.a)};
}

/// Offsets shorter than this are rounding noise.
HEADRACE_KERNEL double noise_of(const WideBvhView& bvh, bool is_single) {
  return is_single ? 0x1p-22 : 0x1p-48 / bvh.scale;
}

/// The gradient of the signed distance. On the surface it is the inward normal.
template <class Real>
HEADRACE_KERNEL Vec3<Real> gradient_of(const Separation<Real>& found, Real distance, Real sign,
                                       Real noise) {
  const Vec3<Real> away = found.frame.vector_out(found.offset * (Real(1) / distance));
  return select(distance > noise, away * sign, -found.frame.axes[2]);
}

/// Sets the hit's closest point and normal.
template <class Real>
HEADRACE_KERNEL void project(const WideBvhView& bvh, const Triangle3<Real>& t,
                             const Vec3<Real>& point, Hit<Real>& hit) {
  const FlatTriangle<Real> flat = flatten_exactly(bvh, t);
  // The second step removes the rounding error of the first, which grows with the distance.
  Vec3<Real> foot = point - t.a;
  for (int step = 0; step < 2; ++step) foot = foot - flat.frame.vector_out(offset_from(flat, foot));
  hit.closest = t.a + foot;
  hit.normal = t.unit_normal();
}

/// Chooses the triangle that a hit reports: of those that are closest, the lowest source face.
///
/// Triangles that share the closest edge or vertex are equally far, but each rounds its distance in
/// its own way, and the BVH's order differs between back ends. So distances that agree to a few
/// roundings of the coordinates tie. A triangle of no area has no normal, and loses every tie.
class TieBreak {
 public:
  TieBreak() = default;
  HEADRACE_KERNEL TieBreak(const WideBvhView& bvh, const Vec3d& point)
      : width_(0x1p-49 * (max_norm(point) + max_norm(bvh.centre) + 1 / bvh.scale + bvh.moved_by)),
        least_(HUGE_VAL),
        own_(HUGE_VAL),
        rank_(~std::uint64_t{0}),
        triangle_(0) {}

  /// `triangle` is a place in leaf order, and `squared` its distance in full precision.
  HEADRACE_KERNEL void consider(const WideBvhView& bvh, std::uint32_t triangle, double squared) {
    const double distance = sqrt(squared);
    least_ = min(least_, distance);
    if (distance > least_ + width_) return;
    const Vec3d area = bvh.triangle(triangle).vector_area();
    const std::uint32_t id = bvh.ids[triangle];
    const std::uint64_t face =
        max_norm(area) == 0 ? ~0U : static_cast<std::uint32_t>(bvh.labels.face(id)) + 1;
    const std::uint64_t rank = face << 32 | id;
    if (rank > rank_ && own_ <= least_ + width_) return;
    own_ = distance;
    rank_ = rank;
    triangle_ = triangle;
  }

  HEADRACE_KERNEL std::uint32_t triangle() const { return triangle_; }

 private:
  double width_, least_, own_;
  std::uint64_t rank_;
  std::uint32_t triangle_;
};

}  // namespace headrace::kernel
