#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "base/progress.hpp"
#include "headrace/mesh.hpp"
#include "math/vec3.hpp"
#include "mesh/limits.hpp"

namespace headrace::mesh {

using math::to_vec3;
using math::Vec3d;

/// The number of a vertex, a face, or a side of a face.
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

/// An axis-aligned box, empty at first.
struct Box {
  static constexpr double far = std::numeric_limits<double>::infinity();
  Vec3d low{far, far, far};
  Vec3d high{-far, -far, -far};

  void add(const Vec3d& p) {
    low = min(low, p);
    high = max(high, p);
  }
  Vec3d centre() const { return (low + high) * 0.5; }
  int longest_axis() const {
    const Vec3d size = high - low;
    return size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
  }
  double longest_side() const { return (high - low)[longest_axis()]; }
  Box grown(double margin) const {
    const Vec3d step{margin, margin, margin};
    return {low - step, high + step};
  }
  bool meets(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y && low.z <= other.high.z && other.low.z <= high.z;
  }
};

inline Box box_of(std::span<const Point> points) {
  Box box;
  for (const Point& p : points) box.add(to_vec3(p));
  return box;
}

struct Triangle {
  Triangle(std::span<const Point> vertices, const Face& face)
      : a(to_vec3(vertices[face[0]])),
        b(to_vec3(vertices[face[1]])),
        c(to_vec3(vertices[face[2]])) {}

  /// The normal, as long as the face's area.
  Vec3d vector_area() const { return cross(b - a, c - a) * 0.5; }
  double area() const { return length(vector_area()); }
  /// The signed volume of the tetrahedron from `apex`.
  double volume(const Vec3d& apex) const { return dot(a - apex, vector_area()) * (1.0 / 3); }
  Vec3d centroid() const { return a + ((b - a) + (c - a)) * (1.0 / 3); }

  Vec3d a, b, c;
};

}  // namespace headrace::mesh
