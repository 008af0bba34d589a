#pragma once

#include <span>
#include <vector>

#include "accel/wide_bvh.hpp"
#include "kernel/holes.hpp"
#include "mesh/enclosure.hpp"

namespace headrace::accel {

/// Triangles that close an open mesh.
///
/// The mesh's generalised winding number (Jacobson et al. 2013) is the capped mesh's, a whole
/// number that crossings give, less the caps' own. So only the caps need solid angles, and only
/// where their sum can reach a half.
class HoleCaps {
 public:
  /// The enclosure's vertices must outlive this.
  explicit HoleCaps(const mesh::Enclosure& enclosure);

  /// They end with the enclosure's flat caps, which count as faces and so are in no cluster.
  std::span<const Face> faces() const { return faces_; }
  kernel::CapsView view() const {
    return {math::span_of(clusters_), face_span(faces_), vertex_span(vertices_)};
  }

  /// The caps as they look from anywhere in a ball.
  struct Outlook {
    /// The winding number of the far caps is within `doubt` of `estimate`.
    double estimate = 0, doubt = 0;
    /// Clusters of the other caps, and a bound on the size of their winding number.
    std::vector<std::uint32_t> near{0};
    double most_of_near = 0;
  };

  /// The outlook from a ball that lies within the ball of `outer`. With `singly`, each near cluster
  /// is one cap.
  Outlook narrowed(const Outlook& outer, const math::Vec3d& centre, double radius,
                   bool singly) const;

 private:
  using Cluster = kernel::CapsView::Cluster;

  std::span<const Point> vertices_;
  std::vector<Face> faces_;
  std::vector<Cluster> clusters_;
};

}  // namespace headrace::accel
