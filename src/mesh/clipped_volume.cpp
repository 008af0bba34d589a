#include <algorithm>
#include <array>

#include "mesh/geometry.hpp"

namespace headrace::mesh {
namespace {

/// A triangle cut by a few planes, each of which adds at most one corner.
struct Clipped {
  std::array<Vec3d, 16> corners;
  std::size_t size = 0;

  /// The piece where `side * (p[axis] - limit)` is positive (Sutherland and Hodgman 1974).
  Clipped clipped(int axis, double limit, double side) const {
    Clipped kept;
    for (std::size_t i = 0; i < size && kept.size + 2 <= corners.size(); ++i) {
      const Vec3d& a = corners[i];
      const Vec3d& b = corners[(i + 1) % size];
      const double depth_a = side * (a[axis] - limit);
      const double depth_b = side * (b[axis] - limit);
      if (depth_a > 0) kept.corners[kept.size++] = a;
      if ((depth_a > 0) != (depth_b > 0)) {
        kept.corners[kept.size++] = mul_add(b - a, depth_a / (depth_a - depth_b), a);
      }
    }
    return kept;
  }

  /// The signed volume between the polygon and the plane z = `floor`, where it is above that.
  double volume_above(double floor) const {
    const Clipped above = clipped(2, floor, 1);
    double volume = 0;
    for (std::size_t i = 2; i < above.size; ++i) {
      const math::Triangle piece{above.corners[0], above.corners[i - 1], above.corners[i]};
      volume += piece.vector_area().z * (piece.centroid().z - floor);
    }
    return volume;
  }
};

}  // namespace

double clipped_volume(const Mesh& mesh, const Bounds& box) {
  const Bounds& own = mesh.info().bounds;
  const Vec3d origin = max(math::to_vec3(box.low), math::to_vec3(own.low));
  const Vec3d size = min(math::to_vec3(box.high), math::to_vec3(own.high)) - origin;
  if (std::min({size.x, size.y, size.z}) <= 0) return 0;

  double volume = 0;
  for (const Face& face : mesh.faces()) {
    Clipped polygon;
    for (const std::uint32_t vertex : face) {
      polygon.corners[polygon.size++] = math::to_vec3(mesh.vertices()[vertex]) - origin;
    }
    for (int axis = 0; axis < 2; ++axis) {
      polygon = polygon.clipped(axis, 0, 1).clipped(axis, size[axis], -1);
    }
    volume += polygon.volume_above(0) - polygon.volume_above(size.z);
  }
  // Columns that miss the solid cancel only to within rounding.
  return volume > 1e-12 * size.x * size.y * size.z ? volume : 0;
}

}  // namespace headrace::mesh
