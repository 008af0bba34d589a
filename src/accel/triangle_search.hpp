#pragma once

#include <optional>
#include <span>
#include <vector>

#include "accel/shortlists.hpp"
#include "accel/wide_bvh.hpp"
#include "base/amortized_cache.hpp"

namespace headrace::accel {

/// Finds the closest of some triangles, with a wide BVH and, once they repay it, shortlists.
class TriangleSearch {
 public:
  /// The triangles must outlive the search.
  TriangleSearch(const Triangles& triangles, const Kernels& kernels);
  /// Of the triangles of `whole` that have these numbers. They keep their labels.
  TriangleSearch(const TriangleSearch& whole, std::span<const std::uint32_t> chosen);

  const Triangles& triangles() const { return triangles_; }
  const kernel::WideBvhView& bvh() const { return bvh_.view(); }
  const Kernels& kernels() const { return kernels_; }
  std::size_t width() const { return kernels_.width; }
  /// The box of a node's child, in the BVH's coordinates, unless the node has fewer children.
  std::optional<math::OrientedBox<double>> box_of(std::size_t node, std::size_t child) const;

  /// As Kernels::mesh_distance.
  void find_closest(const simd::DistanceOptions& options, std::size_t count, Columns3 points,
                    const simd::HitColumns& out, double moved_by = 0) const;
  /// Multiplies `distances` by the points' own, in full precision, and gives their triangles'
  /// `places`. A point that is farther than `reach` may get any triangle, which makes this much
  /// cheaper.
  void find_within(double reach, std::size_t count, Columns3 points, double* distances,
                   std::uint32_t* places) const;
  std::size_t bytes() const;

 private:
  struct Copies {
    std::vector<Face> faces;
    std::vector<std::int32_t> source_faces;
    std::vector<std::uint32_t> parts;
  };

  static Copies copies_of(const Triangles& whole, std::span<const std::uint32_t> chosen);

  const Kernels& kernels_;
  Copies copies_;
  Triangles triangles_;
  WideBvh bvh_;
  AmortizedCache<Shortlists> shortlists_;
};

}  // namespace headrace::accel
