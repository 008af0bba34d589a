#pragma once

#include <array>

#include "headrace/mesh.hpp"
#include "kernel/mesh_views.hpp"

namespace headrace::mesh {

using Triangle = std::array<math::Vec3d, 3>;

inline Triangle triangle_of(std::span<const Point> vertices, const Face& face) {
  return {math::to_vec3(vertices[face[0]]), math::to_vec3(vertices[face[1]]),
          math::to_vec3(vertices[face[2]])};
}

/// Along the normal, and as long as the area.
inline math::Vec3d area_vector(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]) * 0.5; }

inline math::Vec3d centroid(const Triangle& t) { return (t[0] + t[1] + t[2]) * (1.0 / 3); }

// The same as kernels read them.
inline std::span<const math::Vec3d> vertex_span(std::span<const Point> vertices) {
  static_assert(sizeof(Point) == sizeof(math::Vec3d));
  return {reinterpret_cast<const math::Vec3d*>(vertices.data()), vertices.size()};
}
inline std::span<const kernel::Corners> face_span(std::span<const Face> faces) {
  static_assert(sizeof(Face) == sizeof(kernel::Corners));
  return {reinterpret_cast<const kernel::Corners*>(faces.data()), faces.size()};
}

}  // namespace headrace::mesh
