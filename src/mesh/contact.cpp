#include "mesh/contact.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/parity_forest.hpp"
#include "mesh/face_tree.hpp"

namespace headrace::mesh {
namespace {

/// The heights of a triangle's corners over a plane. Those within the tolerance are 0.
struct Heights {
  Heights(const Triangle& t, const Vec3d& origin, const Vec3d& normal, double tolerance) {
    const double limit = tolerance * tolerance * dot(normal, normal);
    for (int i = 0; i < 3; ++i) {
      const double height = dot(t[i] - origin, normal);
      of[i] = height * height <= limit ? 0 : height;
      above += int{of[i] > 0};
      below += int{of[i] < 0};
    }
  }

  /// Whether the triangle has a corner in the plane at most.
  bool stays_clear() const { return above + below >= 2 && (above == 0 || below == 0); }

  std::array<double, 3> of{};
  int above = 0, below = 0;
};

/// The stretch along `direction` that the triangle has in the plane.
std::pair<double, double> chord_of(const Triangle& t, const Heights& heights, const Vec3d& origin,
                                   const Vec3d& direction) {
  std::pair ends{HUGE_VAL, -HUGE_VAL};
  for (int i = 0; i < 3; ++i) {
    const double from = heights.of[i];
    const double to = heights.of[(i + 1) % 3];
    if (from != 0 && (to == 0 || (from < 0) == (to < 0))) continue;
    const Vec3d step = t[(i + 1) % 3] - t[i];
    const double at = dot(t[i] - origin + step * (from == 0 ? 0 : from / (from - to)), direction);
    ends = {std::min(ends.first, at), std::max(ends.second, at)};
  }
  return ends;
}

/// Whether `other`, seen along the normal of `t`, reaches past each side of `t` by over `width`.
bool reaches_into(const Triangle& t, const Vec3d& normal, const Triangle& other, double width) {
  for (int i = 0; i < 3; ++i) {
    const Vec3d inward = cross(normal, t[(i + 1) % 3] - t[i]);
    const double depth = std::max(
        {dot(other.a - t[i], inward), dot(other.b - t[i], inward), dot(other.c - t[i], inward)});
    if (depth <= 0 || depth * depth <= width * width * dot(inward, inward)) return false;
  }
  return true;
}

/// The axis that a face looks along most, and which way: one of six.
Index facing_of(const Triangle& t) {
  const Vec3d normal = cross(t.b - t.a, t.c - t.a);
  const int axis = greatest_axis(max(normal, -normal));
  return static_cast<Index>(2 * axis) + Index{normal[axis] < 0};
}

/// Numbers the charts: connected faces that look along one axis. A chart cannot turn back to pass
/// through itself unless the shell also passes from one chart through another.
Buffer<Index> charts_of(MeshView mesh, std::span<const Index> shell) {
  struct Visitor {
    Index vertex, facing, place;
  };
  // Faces that share a vertex find each other here. A lost entry only parts a chart in two.
  std::vector<Visitor> latest(std::bit_ceil(std::min(mesh.vertices.size(), 2 * shell.size())),
                              {no_index, 0, 0});
  ParityForest charts(shell.size());
  for (Index place = 0; place < shell.size(); ++place) {
    tick("checking faces", place, shell.size());
    const Index facing = facing_of(mesh.triangle(shell[place]));
    for (const Index vertex : mesh.faces[shell[place]]) {
      Visitor& last = latest[vertex & (latest.size() - 1)];
      if (last.vertex == vertex && last.facing == facing) charts.join(last.place, place);
      last = {vertex, facing, place};
    }
  }
  Buffer<Index> labels(shell.size());
  for (Index place = 0; place < shell.size(); ++place) labels[place] = charts.find(place).root;
  return labels;
}

}  // namespace

bool faces_meet(MeshView mesh, Index first, Index second, double tolerance) {
  const Triangle a = mesh.triangle(first);
  const Triangle b = mesh.triangle(second);
  const Vec3d a_normal = cross(a.b - a.a, a.c - a.a);
  const Heights b_heights(b, a.a, a_normal, tolerance);
  if (b_heights.stays_clear()) return false;
  const Vec3d b_normal = cross(b.b - b.a, b.c - b.a);
  const Heights a_heights(a, b.a, b_normal, tolerance);
  if (a_heights.stays_clear()) return false;

  const double width = 2 * tolerance;
  const Vec3d line = cross(a_normal, b_normal);
  const auto is_shared = [&](Index v) { return std::ranges::count(mesh.faces[second], v) > 0; };
  const bool share_an_edge = std::ranges::count_if(mesh.faces[first], is_shared) >= 2;
  if (share_an_edge && b_heights.above + b_heights.below > 0) return false;
  // At a small angle the line of intersection is lost in the tolerance.
  if (share_an_edge ||
      dot(line, line) <= 0.01 * dot(a_normal, a_normal) * dot(b_normal, b_normal)) {
    return reaches_into(a, a_normal, b, width) && reaches_into(b, b_normal, a, width);
  }
  const Vec3d direction = normalized(line, Vec3d{});
  const auto [a_start, a_end] = chord_of(a, a_heights, a.a, direction);
  const auto [b_start, b_end] = chord_of(b, b_heights, a.a, direction);
  return std::min(a_end, b_end) - std::max(a_start, b_start) > width;
}

bool meets_itself(MeshView mesh, std::span<const Index> shell, double tolerance) {
  if (shell.size() < 3) return false;
  return FaceTree::any_pair(mesh, shell, charts_of(mesh, shell), tolerance,
                            [&](Index a, Index b) { return faces_meet(mesh, a, b, tolerance); });
}

std::vector<Index> seeds_of_contact(MeshView mesh, std::span<const Index> shell, double tolerance) {
  const Buffer<Index> charts = charts_of(mesh, shell);
  std::vector<Index> seeds;
  FaceTree::any_pair(mesh, shell, charts, tolerance, [&](Index a, Index b) {
    if (faces_meet(mesh, a, b, tolerance)) seeds.insert(seeds.end(), {a, b});
    return false;
  });
  for (Index place = 0; !seeds.empty() && place < shell.size(); ++place) {
    if (charts[place] == place) seeds.push_back(shell[place]);
  }
  std::ranges::sort(seeds);
  seeds.erase(std::ranges::unique(seeds).begin(), seeds.end());
  return seeds;
}

}  // namespace headrace::mesh
