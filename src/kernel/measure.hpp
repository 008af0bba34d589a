#pragma once

#include "kernel/mesh_views.hpp"

// What comes before and after the search for a point's nearest triangle.

namespace headrace::kernel {

template <class Real>
struct LocalPoint {
  Vec3<Real> point;
  /// The length, in the mesh's units, of a unit of those coordinates.
  Real unit;
};

/// In the tree's coordinates, and pulled in if it is very far.
template <class Real>
HEADRACE_KERNEL LocalPoint<Real> localize(const TreeView& tree, const Vec3<Real>& point) {
  const Vec3<Real> local = (point - to_vec3<Real>(tree.centre)) * Real(tree.scale);
  const Vec3<Real> size = max(local, -local);
  const Real farthest(TreeView::farthest);
  const Real pull = farthest / max(max(farthest, size.x), max(size.y, size.z));
  return {local * pull, Real(1 / tree.scale) / pull};
}

/// More than rounding can change the distances of a local point by.
HEADRACE_KERNEL float slack_at(const Vec3f& local) {
  const Vec3f size = max(local, -local);
  return TreeView::slack * max(max(1.0F, size.x), max(size.y, size.z));
}

/// Whatever is farther than this can be ruled out. Both it and `best` are squared.
template <class Real>
HEADRACE_KERNEL Real search_limit(Real best, Real slack) {
  const Real limit = sqrt(best) + slack;
  return limit * limit;
}

/// A triangle, and the vector from its nearest point to a query, in its frame.
template <class Real>
struct Measured {
  Frame<Real> frame;
  Vec3<Real> offset;
};

/// In full precision and the mesh's own units. All three vectors start at the first corner.
template <class Real>
HEADRACE_KERNEL Measured<Real> measure_exactly(const TreeView& tree, const Vec3<Real>& query,
                                               const Vec3<Real>& ab, const Vec3<Real>& ac) {
  const Real zero(0);
  const auto flat = flatten<Real>({zero, zero, zero}, ab, ac, Real(0x1p-60 / tree.scale));
  return {flat.frame, offset_from(flat, query)};
}

/// Offsets shorter than this are rounding noise.
HEADRACE_KERNEL double noise_of(const TreeView& tree, bool is_single) {
  return is_single ? 0x1p-22 : 0x1p-48 / tree.scale;
}

/// The gradient of the signed distance. On the surface it is the normal.
template <class Real>
HEADRACE_KERNEL Vec3<Real> slope_of(const Measured<Real>& measured, Real distance, Real sign,
                                    Real noise) {
  const Vec3<Real> away = measured.frame.vector_out(measured.offset * (Real(1) / distance));
  return select(distance > noise, away * sign, -measured.frame.axes[2]);
}

}  // namespace headrace::kernel
