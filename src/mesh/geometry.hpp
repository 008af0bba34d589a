#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "base/progress.hpp"
#include "headrace/mesh.hpp"
#include "math/triangle.hpp"
#include "mesh/limits.hpp"

namespace headrace::mesh {

using math::Aabb;
using math::to_vec3;
using math::Triangle;
using math::Vec3d;

/// The number of a vertex, a face or a corner.
using Index = std::uint32_t;
inline constexpr Index no_index = std::numeric_limits<Index>::max();

/// False for NaN too.
inline bool in_range(const Point& p) {
  constexpr double most = limits::largest_coordinate;
  return std::abs(p[0]) <= most && std::abs(p[1]) <= most && std::abs(p[2]) <= most;
}

inline bool repeats_a_vertex(const Face& face) {
  return face[0] == face[1] || face[1] == face[2] || face[2] == face[0];
}

inline Face reversed(const Face& face) { return {face[0], face[2], face[1]}; }

/// Reports progress now and then, from a loop that is at step `i` of `count`.
inline void tick(std::string_view stage, std::size_t i, std::size_t count) {
  if (i % 65536 == 0) report_progress(stage, static_cast<double>(i) / static_cast<double>(count));
}

inline Aabb box_of(std::span<const Point> points) {
  Aabb box;
  for (const Point& p : points) box.add(to_vec3(p));
  return box;
}

/// The sum of the faces' vector areas. For the faces of a polygon, it is along the polygon's
/// normal.
inline Vec3d vector_area_of(std::span<const Point> vertices, std::span<const Face> faces) {
  Vec3d sum{};
  for (const Face& face : faces) sum = sum + Triangle::of(vertices, face).vector_area();
  return sum;
}

/// The volume that a closed mesh encloses within `box`, exact but for rounding.
double clipped_volume(const Mesh& mesh, const Bounds& box);

}  // namespace headrace::mesh
