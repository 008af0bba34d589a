#include "mesh/geometry.hpp"

#include <algorithm>
#include <array>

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

double gap_tolerance(std::span<const Point> vertices, double widening) {
  const Aabb box = box_of(vertices);
  const double diagonal = box.diagonal();
  const double farthest = length(max(-box.low, box.high));
  const auto fits_float = [](double x) { return static_cast<float>(x) == x; };
  const auto is_single = [&](const Point& p) { return std::ranges::all_of(p, fits_float); };
  // Far from the origin, single precision's own steps are wider than a millionth of the mesh.
  const bool single = farthest < 1e38 && std::ranges::all_of(vertices, is_single);
  return std::min(widening * std::max(single ? 0x1p-22 * farthest : 0, 1e-6 * diagonal),
                  1e-4 * diagonal);
}

double contact_tolerance(std::span<const Point> vertices) {
  const Aabb box = box_of(vertices);
  return std::max(gap_tolerance(vertices), 0x1p-48 * length(max(-box.low, box.high)));
}

double volume_of(MeshView mesh, const Vec3d& apex) {
  const auto thrice_volume = [&](const Triangle& t) { return dot(t.a - apex, t.vector_area()); };
  return sum_over(mesh, thrice_volume) / 3;
}

double clipped_volume(MeshView mesh, const Aabb& box) {
  const Aabb own = box_of(mesh.vertices);
  const Vec3d origin = max(box.low, own.low);
  const Vec3d size = min(box.high, own.high) - origin;
  if (std::min({size.x, size.y, size.z}) <= 0) return 0;

  double volume = 0;
  for (const Face& face : mesh.faces) {
    Clipped polygon;
    for (const std::uint32_t vertex : face) {
      polygon.corners[polygon.size++] = math::to_vec3(mesh.vertices[vertex]) - origin;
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
