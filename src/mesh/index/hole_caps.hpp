#pragma once

#include <span>
#include <vector>

#include "kernel/holes.hpp"
#include "mesh/index/triangles.hpp"

namespace headrace::mesh {

/// Triangles that close an open mesh.
///
/// The generalised winding number of the mesh is that of the closed whole, a whole number that
/// crossings give, less that of the caps alone. So only the caps need solid angles, and only where
/// those can reach a half.
class HoleCaps {
 public:
  /// `mesh` must outlive this.
  explicit HoleCaps(const Mesh& mesh);

  std::span<const Point> vertices() const { return vertices_; }
  std::span<const Face> faces() const { return faces_; }

  template <class Place>
  kernel::CapsView view(Place&& place, const math::Vec3d* placed_vertices) const {
    return {place(clusters_), place(face_span(faces_)), placed_vertices};
  }

  /// The caps as they look from anywhere in a ball.
  struct Outlook {
    /// The winding number of the far ones is within `doubt` of `estimate`.
    double estimate = 0, doubt = 0;
    /// Clusters of the others, and a bound on the size of their winding number.
    std::vector<std::uint32_t> near{0};
    double most_of_near = 0;
  };

  /// From a ball within that of `outer`. With `singly`, each near cluster is one cap.
  Outlook narrowed(const Outlook& outer, const math::Vec3d& centre, double radius,
                   bool singly) const;

 private:
  using Cluster = kernel::CapsView::Cluster;

  void add_cluster(std::span<Face> faces);

  std::span<const Point> vertices_;
  std::vector<Face> faces_;
  std::vector<Cluster> clusters_;
};

}  // namespace headrace::mesh
