#pragma once

#include <span>
#include <vector>

#include "accel/wide_bvh.hpp"
#include "kernel/holes.hpp"
#include "mesh/enclosure.hpp"

namespace headrace::accel {

/// Triangles that close the holes that an enclosure's flat caps leave open.
///
/// The mesh's generalised winding number (Jacobson et al. 2013) is the capped mesh's, a whole
/// number that crossings give, less the caps' own. So only the caps need solid angles, and only
/// where their sum can reach a half.
class HoleCaps {
 public:
  /// The enclosure's vertices must outlive this.
  HoleCaps(const mesh::Enclosure& enclosure, const simd::Kernels& kernels);

  std::span<const Face> faces() const { return faces_; }
  kernel::CapsView view() const {
    return {math::span_of(clusters_), face_span(faces_), vertex_span(vertices_)};
  }

  const kernel::WideBvhView& bvh() const { return bvh_.view(); }
  std::size_t bytes() const;

  /// The caps' winding number at points in the enclosure's box, to about 0.002, or else NaN. It is
  /// many times faster than the view's.
  void estimate_winding(std::size_t count, simd::Columns3 points, double* windings) const {
    kernels_.estimate_winding(bvh(), dipoles_.data(), count, points, windings);
  }

  /// The caps as they look from anywhere in a ball.
  struct Outlook {
    /// The winding number of the far caps is within `doubt` of `estimate`.
    double estimate = 0, doubt = 0;
    /// Clusters of the other caps, and a bound on the size of their winding number.
    std::vector<std::uint32_t> near{0};
    double most_of_near = 0;
    /// How many clusters were looked at.
    std::size_t effort = 0;
  };

  /// The outlook from a ball that lies within the ball of `outer`. With `singly`, each near cluster
  /// is one cap.
  Outlook narrowed(const Outlook& outer, const math::Vec3d& centre, double radius,
                   bool singly) const;

 private:
  using Cluster = kernel::CapsView::Cluster;

  /// Puts the faces in the order of the clusters.
  void make_clusters();
  void make_dipoles();

  const simd::Kernels& kernels_;
  std::span<const Point> vertices_;
  std::vector<Face> faces_;
  std::vector<Cluster> clusters_;
  WideBvh bvh_;
  /// For the BVH's nodes, stored as their boxes are.
  std::vector<float> dipoles_;
};

}  // namespace headrace::accel
