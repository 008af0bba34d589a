#include "mesh/index/hole_caps.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "kernel/solid_angle.hpp"
#include "mesh/index/pieces.hpp"
#include "mesh/open_edges.hpp"

namespace headrace::mesh {

using kernel::to_vec3;
using kernel::Vec3d;

HoleCaps::HoleCaps(const Mesh& mesh) {
  const std::vector<OpenEdge> edges = open_edges(mesh);
  Pieces rims(mesh.vertices().size());
  for (const OpenEdge& edge : edges) rims.join(edge.from, edge.to);

  // Each rim is closed by a fan: from its middle or, to save triangles if it is short, a corner.
  struct Middle {
    Vec3d point{};
    double count = 0;
  };
  std::map<std::uint32_t, Middle> middles;
  for (const OpenEdge& edge : edges) {
    auto& [point, count] = middles[rims.root(edge.from)];
    point = point + (to_vec3(mesh.vertices()[edge.from]) - point) * (1 / ++count);
  }
  for (const OpenEdge& edge : edges) {
    const auto first = static_cast<std::uint32_t>(vertices_.size());
    const std::uint32_t corner = rims.root(edge.from);
    const bool is_short = middles[corner].count <= 5;
    if (is_short && (edge.from == corner || edge.to == corner)) continue;
    const Vec3d apex = is_short ? to_vec3(mesh.vertices()[corner]) : middles[corner].point;
    vertices_.insert(vertices_.end(), {mesh.vertices()[edge.to], mesh.vertices()[edge.from],
                                       Point{apex.x, apex.y, apex.z}});
    faces_.insert(faces_.end(), edge.count, Face{first, first + 1, first + 2});
  }
  add_cluster(faces_);
}

void HoleCaps::add_cluster(std::span<Face> faces) {
  const auto centre_of = [&](const Face& face) { return centroid(triangle_of(vertices_, face)); };
  Cluster cluster{
      centre_of(faces[0]), 0, {}, 0, static_cast<std::uint32_t>(&faces[0] - &faces_[0]), 0};
  Vec3d low = cluster.centre;
  Vec3d high = cluster.centre;
  for (const Face& face : faces) {
    const Vec3d normal = area_vector(triangle_of(vertices_, face));
    cluster.area_vector = cluster.area_vector + normal;
    cluster.area += length(normal);
    if (cluster.area > 0) {
      cluster.centre =
          mul_add(centre_of(face) - cluster.centre, length(normal) / cluster.area, cluster.centre);
    }
    low = min(low, centre_of(face));
    high = max(high, centre_of(face));
  }
  for (const Face& face : faces) {
    for (const Vec3d& corner : triangle_of(vertices_, face)) {
      cluster.radius = std::max(cluster.radius, length(corner - cluster.centre));
    }
  }
  const std::size_t index = clusters_.size();
  clusters_.push_back(cluster);
  if (faces.size() > 1) {
    const int axis = greatest_axis(high - low);
    const auto middle = faces.begin() + std::ssize(faces) / 2;
    std::ranges::nth_element(faces, middle, {}, [&](const Face& f) { return centre_of(f)[axis]; });
    add_cluster({faces.begin(), middle});
    add_cluster({middle, faces.end()});
  }
  clusters_[index].next = static_cast<std::uint32_t>(clusters_.size());
}

bool HoleCaps::winds_less_than(double limit, const Vec3d& point) const {
  const double rough = winding_number(point, 0.25);
  return (std::abs(rough - limit) > 0.25 ? rough : winding_number(point, 0.01)) < limit;
}

double HoleCaps::winding_number(const Vec3d& point, double coarseness) const {
  double sum = 0;
  for (std::uint32_t i = 0; i < clusters_.size();) {
    const Cluster& cluster = clusters_[i];
    const Vec3d offset = cluster.centre - point;
    // The error is of the order of the cluster's share times (radius / distance) squared. So
    // clusters that are mostly empty, as those of small holes are, may be taken whole from nearer.
    const double squared = dot(offset, offset);
    const double ratio = cluster.radius * cluster.radius / squared;
    if (ratio < 0.3 + coarseness && cluster.area * ratio < coarseness * squared) {
      sum += kernel::winding_of_speck(offset, cluster.area_vector);
      i = cluster.next;
    } else if (cluster.next == ++i) {
      const Triangle t = triangle_of(vertices_, faces_[cluster.face]);
      sum += kernel::winding_of_triangle(t[0] - point, t[1] - point, t[2] - point);
    }
  }
  return sum;
}

bool HoleCaps::may_reach_half(const Vec3d& centre, double radius) const {
  double most = 0;
  for (std::uint32_t i = 0; i < clusters_.size() && most < 0.5;) {
    const Cluster& cluster = clusters_[i];
    const double gap = std::max(length(cluster.centre - centre) - cluster.radius - radius, 0.0);
    // A cap that is a mere line, as at a T-junction, is seen only from within rounding of it.
    const bool is_line = cluster.area <= 1e-12 * cluster.radius * cluster.radius;
    const double bound = is_line ? 0 : cluster.area / (4 * kernel::pi * gap * gap);
    if (bound < 0.008 || cluster.next == i + 1) {
      most += bound;
      i = cluster.next;
    } else {
      ++i;
    }
  }
  return most >= 0.5;
}

}  // namespace headrace::mesh
