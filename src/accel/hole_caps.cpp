#include "accel/hole_caps.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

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

/// Of the triangles `triangle_at(i)` for i below `count`.
template <class TriangleAt>
kernel::Dipole<double> dipole_of(std::size_t count, const TriangleAt& triangle_at) {
  kernel::Dipole<double> dipole{triangle_at(0).centroid(), {}, 0, 0};
  for (std::size_t i = 0; i < count; ++i) {
    const Triangle t = triangle_at(i);
    const double area = t.area();
    dipole.area_vector = dipole.area_vector + t.vector_area();
    dipole.area += area;
    if (area > 0)
      dipole.centre = mul_add(t.centroid() - dipole.centre, area / dipole.area, dipole.centre);
  }
  double squared = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Triangle t = triangle_at(i).map([&](const Vec3d& p) { return p - dipole.centre; });
    squared = std::max({squared, dot(t.a, t.a), dot(t.b, t.b), dot(t.c, t.c)});
  }
  dipole.radius = std::sqrt(squared);
  return dipole;
}

}  // namespace

HoleCaps::HoleCaps(const mesh::Enclosure& enclosure, const simd::Kernels& kernels)
    : kernels_(kernels),
      vertices_(enclosure.solid().vertices),
      faces_(caps_of(enclosure)),
      bvh_({vertices_, faces_, enclosure.box().bounds()}, kernels.width, kernels) {
  make_clusters();
  make_dipoles();
}

void HoleCaps::make_clusters() {
  const math::Bvh<Face> tree(std::move(faces_), 1, [&](const Face& face) {
    return Triangle::of(vertices_, face).centroid();
  });
  faces_ = tree.items();
  clusters_.reserve(tree.nodes().size());
  for (const math::BvhNode& node : tree.nodes()) {
    const auto cap = [&](std::size_t i) { return Triangle::of(vertices_, faces_[node.first + i]); };
    // A subtree over n caps has 2n - 1 nodes.
    const auto next = static_cast<std::uint32_t>(clusters_.size()) + 2 * node.count - 1;
    clusters_.push_back({dipole_of(node.count, cap), node.first, next});
  }
}

void HoleCaps::make_dipoles() {
  const std::size_t width = kernels_.width;
  const std::vector<simd::TriangleRange> places = BvhLayout(faces_.size(), width).node_places();
  dipoles_.resize(places.size() * kernel::dipole_fields);
  for (std::size_t place = 0; place < places.size(); ++place) {
    const auto cap = [&](std::size_t i) {
      return bvh().triangle(places[place].first + i).map([&](const Vec3d& corner) {
        return (corner - bvh().centre) * bvh().scale;
      });
    };
    // An unused place is far from every point, and has no area.
    const auto fields = std::bit_cast<std::array<double, kernel::dipole_fields>>(
        places[place].count > 0 ? dipole_of(places[place].count, cap)
                                : kernel::Dipole<double>{{0x1p20, 0, 0}, {}, 0, 0});
    float* const first = &dipoles_[place / width * width * fields.size() + place % width];
    for (std::size_t i = 0; i < fields.size(); ++i)
      first[i * width] = static_cast<float>(fields[i]);
  }
}

std::size_t HoleCaps::bytes() const {
  return bytes_of(faces_) + bytes_of(clusters_) + bvh_.bytes() + bytes_of(dipoles_);
}

HoleCaps::Outlook HoleCaps::narrowed(const Outlook& outer, const Vec3d& centre, double radius,
                                     bool singly) const {
  const double allowed = singly ? 0.015 : 0.002;
  Outlook outlook{outer.estimate, outer.doubt, {}};
  for (const std::uint32_t first : outer.near) {
    for (std::uint32_t i = first; i < clusters_[first].next;) {
      const Cluster& cluster = clusters_[i];
      ++outlook.effort;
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
        if (error < most) outlook.estimate += cluster.winding_at(centre);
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
