#include "accel/hole_caps.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernel/holes.hpp"
#include "math/bvh.hpp"

namespace headrace::accel {
namespace {

using math::Triangle;
using math::Vec3d;

/// Cuts off every other corner, again and again. Unlike a fan, that makes most caps small, so that
/// they can be taken in clusters.
void cap_loop(std::vector<std::uint32_t> loop, std::vector<Face>& caps) {
  while (loop.size() >= 3) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < loop.size(); i += 2) {
      if (i + 1 < loop.size()) caps.push_back({loop[(i + 2) % loop.size()], loop[i + 1], loop[i]});
      loop[kept++] = loop[i];
    }
    loop.resize(kept);
  }
}

/// Follows boundary edges, and caps a boundary loop whenever the path returns to one of its
/// vertices.
std::vector<Face> caps_of(const mesh::Enclosure& enclosure) {
  std::vector<mesh::OpenEdge> edges = enclosure.open_edges();
  std::ranges::stable_sort(edges, {}, &mesh::OpenEdge::from);
  std::vector<Face> caps;
  std::vector<std::uint32_t> way;
  std::vector<bool> is_on_way(enclosure.solid().vertices.size());
  for (const mesh::OpenEdge& start : edges) {
    for (std::uint32_t vertex = start.from; start.count > 0 || !way.empty();) {
      way.push_back(vertex);
      is_on_way[vertex] = true;
      // As many edges leave a vertex as reach it, so there is always a way on.
      auto edge = std::ranges::lower_bound(edges, vertex, {}, &mesh::OpenEdge::from);
      while (edge->count == 0) ++edge;
      --edge->count;
      vertex = edge->to;
      if (!is_on_way[vertex]) continue;
      const auto first = std::find(way.rbegin(), way.rend(), vertex).base() - 1;
      std::for_each(first, way.end(), [&](std::uint32_t passed) { is_on_way[passed] = false; });
      cap_loop({first, way.end()}, caps);
      way.erase(first, way.end());
    }
  }
  return caps;
}

/// Bounds the size of a triangle's winding number in a ball. Of all flat shapes of its area and
/// distance, a disc seen from straight above looks largest.
double most_winding(const Triangle& t, double area, const Vec3d& centre, double radius) {
  const Vec3d offset = offset_from(kernel::flatten(t[0], t[1], t[2], 0.0), centre);
  const double gap = length(offset) - radius;
  if (gap <= 0) return 0.5;
  const double height = std::min(gap, std::abs(offset.z) + radius);
  return height / 2 * (1 / gap - 1 / std::sqrt(gap * gap + area / math::pi));
}

}  // namespace

HoleCaps::HoleCaps(const mesh::Enclosure& enclosure) : vertices_(enclosure.solid().vertices) {
  const auto centre_of = [&](const Face& face) { return Triangle::of(vertices_, face).centroid(); };
  const math::Bvh<Face> bvh(caps_of(enclosure), 1, centre_of);
  faces_ = bvh.items();
  faces_.insert(faces_.end(), enclosure.flat_caps().begin(), enclosure.flat_caps().end());
  for (const math::BvhNode& node : bvh.nodes()) {
    const auto faces = std::span(faces_).subspan(node.first, node.count);
    // A subtree over n caps has 2n - 1 nodes.
    const auto next = static_cast<std::uint32_t>(clusters_.size()) + 2 * node.count - 1;
    Cluster& cluster =
        clusters_.emplace_back(Cluster{centre_of(faces[0]), 0, {}, 0, node.first, next});
    for (const Face& face : faces) {
      const Vec3d normal = Triangle::of(vertices_, face).vector_area();
      cluster.area_vector = cluster.area_vector + normal;
      cluster.area += length(normal);
      if (cluster.area == 0) continue;
      cluster.centre =
          mul_add(centre_of(face) - cluster.centre, length(normal) / cluster.area, cluster.centre);
    }
    for (const std::uint32_t vertex : faces | std::views::join) {
      cluster.radius =
          std::max(cluster.radius, length(math::to_vec3(vertices_[vertex]) - cluster.centre));
    }
  }
}

HoleCaps::Outlook HoleCaps::narrowed(const Outlook& outer, const Vec3d& centre, double radius,
                                     bool singly) const {
  const double allowed = singly ? 0.015 : 0.002;
  Outlook outlook{outer.estimate, outer.doubt, {}};
  for (const std::uint32_t first : outer.near) {
    for (std::uint32_t i = first; i < clusters_[first].next;) {
      const Cluster& cluster = clusters_[i];
      const bool is_single = cluster.next == i + 1;
      const Vec3d offset = cluster.centre - centre;
      const double reach = cluster.radius + radius;
      const double gap = length(offset) - reach;
      double most = gap > 0 ? cluster.area / (4 * math::pi * gap * gap) : HUGE_VAL;
      // A dipole's winding number changes with its place no faster than twice `most` over the gap.
      const double error = gap > 0 ? 2 * most * reach / gap : HUGE_VAL;
      if (cluster.area <= 1e-12 * cluster.radius * cluster.radius) {
        most = 0;  // A mere line, as over a crack, is seen only from within rounding of it.
      } else if (is_single && std::min(most, error) > allowed) {
        most = most_winding(Triangle::of(vertices_, faces_[cluster.face]), cluster.area, centre,
                            radius);
      }

      if (std::min(most, error) <= allowed) {
        if (error < most) outlook.estimate += kernel::dipole_winding(offset, cluster.area_vector);
        outlook.doubt += std::min(most, error);
      } else if (is_single || (cluster.radius < radius && !singly)) {
        outlook.near.push_back(i);
        outlook.most_of_near += most;
      } else {
        ++i;
        continue;
      }
      i = cluster.next;
    }
  }
  return outlook;
}

}  // namespace headrace::accel
