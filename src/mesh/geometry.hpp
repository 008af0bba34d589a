#pragma once

#include <algorithm>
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

/// Faces may coincide over some width if they are within this, about half a degree, of parallel.
inline constexpr double parallel_cosine = 0.99995;

/// Faces and their vertices, which something else owns.
struct MeshView {
  MeshView(std::span<const Point> own_vertices, std::span<const Face> own_faces)
      : vertices(own_vertices), faces(own_faces) {}
  MeshView(const MeshArrays& mesh) : MeshView(mesh.vertices, mesh.faces) {}

  [[gnu::always_inline]] Triangle triangle(Index face) const {
    return Triangle::of(vertices, faces[face]);
  }

  std::span<const Point> vertices;
  std::span<const Face> faces;
};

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

/// The sum of `term(triangle)`. Summing in blocks keeps the rounding error from growing with the
/// number of faces.
template <class Term>
double sum_over(MeshView mesh, const Term& term) {
  constexpr std::size_t block = 4096;
  double sum = 0;
  for (std::size_t first = 0; first < mesh.faces.size(); first += block) {
    tick("measuring", first, mesh.faces.size());
    double of_block = 0;
    for (const Face& face : mesh.faces.subspan(first, std::min(block, mesh.faces.size() - first))) {
      of_block += term(Triangle::of(mesh.vertices, face));
    }
    sum += of_block;
  }
  return sum;
}

/// The widest gap that rounding explains, times `widening`, but at most 1e-4 of the diagonal.
double gap_tolerance(std::span<const Point> vertices, double widening = 1);

/// The distance within which faces coincide. A step of this length survives rounding, however far
/// the mesh is from the origin.
double contact_tolerance(std::span<const Point> vertices);

/// The signed volume that watertight faces enclose, taken about a point near them.
double volume_of(MeshView mesh, const Vec3d& apex);

/// The volume that watertight faces enclose within `box`, exact but for rounding.
double clipped_volume(MeshView mesh, const Aabb& box);

}  // namespace headrace::mesh
