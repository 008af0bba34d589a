#pragma once

#include <span>
#include <vector>

#include "mesh/index/triangles.hpp"

namespace headrace::mesh {

/// Triangles that close an open mesh.
///
/// The generalised winding number of the mesh is that of the closed whole, a whole number that
/// crossings give, less that of the caps alone. So only the caps need solid angles, and only where
/// those can reach a half.
class HoleCaps {
 public:
  explicit HoleCaps(const Mesh& mesh);

  std::span<const Point> vertices() const { return vertices_; }
  std::span<const Face> faces() const { return faces_; }

  /// Whether the caps' winding number is below `limit`. Near the limit it is found to about 0.002.
  bool winds_less_than(double limit, const kernel::Vec3d& point) const;
  /// False only if the winding number is less than a half in size throughout the ball.
  bool may_reach_half(const kernel::Vec3d& centre, double radius) const;

 private:
  /// Caps within a ball. The first of its two halves follows it.
  struct Cluster {
    kernel::Vec3d centre;
    double radius;
    kernel::Vec3d area_vector;
    double area;
    std::uint32_t face;
    /// The next cluster that is not within this one.
    std::uint32_t next;
  };

  double winding_number(const kernel::Vec3d& point, double coarseness) const;
  void add_cluster(std::span<Face> faces);

  std::vector<Point> vertices_;
  std::vector<Face> faces_;
  std::vector<Cluster> clusters_;
};

}  // namespace headrace::mesh
