#include "mesh/rims.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "math/bvh.hpp"
#include "mesh/groups.hpp"

namespace headrace::mesh {
namespace {

/// A flat opening's rim stays within this fraction of its radius from a plane.
constexpr double flatness = 0.02;

/// Chains the edges of openings into loops. Here an edge's `patch` is its surface.
class LoopTracer {
 public:
  LoopTracer(std::span<const Point> vertices, std::vector<Rims::Edge> edges)
      : vertices_(vertices),
        edges_(std::move(edges)),
        next_(edges_.size(), no_index),
        is_reached_(edges_.size()) {
    std::ranges::stable_sort(edges_, {}, &Rims::Edge::from);
    link_at_vertices();
    link_across_gaps();
  }

  std::vector<Rims::Opening> openings() && {
    std::vector<Rims::Opening> found;
    std::vector<bool> is_traced(edges_.size());
    std::vector<Index> chain;
    // A chain that does not close must be followed from its start.
    for (const bool is_reached : {false, true}) {
      for (Index first = 0; first < edges_.size(); ++first) {
        if (is_traced[first] || is_reached_[first] != is_reached) continue;
        chain.clear();
        for (Index e = first; e != no_index && !is_traced[e]; e = next_[e]) {
          is_traced[e] = true;
          chain.push_back(e);
        }
        found.push_back(opening_of(chain, is_reached));
      }
    }
    return found;
  }

 private:
  Vec3d at(Index vertex) const { return to_vec3(vertices_[vertex]); }
  Vec3d step_of(Index e) const { return at(edges_[e].to) - at(edges_[e].from); }
  bool may_follow(Index e, Index other) const {
    return !is_reached_[other] && edges_[other].patch == edges_[e].patch;
  }
  void link(Index e, Index other) {
    next_[e] = other;
    if (other != no_index) is_reached_[other] = true;
  }

  /// Faces are on the left, so the sharpest turn to the right stays with the same opening.
  void link_at_vertices() {
    constexpr std::ptrdiff_t most_weighed = 64;
    for (Index e = 0; e < edges_.size(); ++e) {
      tick("checking holes", e, edges_.size());
      const auto leaving = std::ranges::equal_range(edges_, edges_[e].to, {}, &Rims::Edge::from);
      const auto first = static_cast<Index>(leaving.begin() - edges_.begin());
      std::pair best{HUGE_VAL, no_index};
      for (Index other = first; other < first + std::min(std::ssize(leaving), most_weighed);
           ++other) {
        if (!may_follow(e, other)) continue;
        const double sine = dot(cross(step_of(e), step_of(other)), edges_[e].normal);
        best = std::min(best, {std::atan2(sine, dot(step_of(e), step_of(other))), other});
      }
      link(e, best.second);
    }
  }

  void link_across_gaps() {
    std::vector<Index> starts = numbers_below(edges_.size());
    std::erase_if(starts, [&](Index e) { return is_reached_[e]; });
    const math::Bvh bvh(std::move(starts), 8, [&](Index e) { return at(edges_[e].from); });
    for (Index e = 0; e < edges_.size(); ++e) {
      if (next_[e] != no_index) continue;
      const Vec3d end = at(edges_[e].to);
      std::pair best{std::pow(2 * edges_[e].reach, 2), no_index};
      bvh.search_from_nearest(
          end, [&](const Aabb& box) { return box.squared_distance(end) <= best.first; },
          [&](Index other) {
            const Vec3d jump = at(edges_[other].from) - end;
            if (may_follow(e, other)) best = std::min(best, {dot(jump, jump), other});
          });
      link(e, best.second);
    }
  }

  Rims::Opening opening_of(std::span<const Index> chain, bool is_closed) const {
    Rims::Opening opening{{}, edges_[chain[0]].patch, 0, false};
    const Vec3d origin = at(edges_[chain[0]].from);
    Vec3d moment{};
    Vec3d mean_normal{};
    double perimeter = 0;
    for (const Index e : chain) {
      const Rims::Edge& edge = edges_[e];
      opening.loop.push_back(edge.from);
      if (next_[e] == no_index || edges_[next_[e]].from != edge.to) opening.loop.push_back(edge.to);
      const double size = length(step_of(e));
      moment = moment + (at(edge.from) - origin + step_of(e) * 0.5) * size;
      mean_normal = mean_normal + edge.normal * size;
      perimeter += size;
    }
    if (perimeter == 0) return opening;

    const Vec3d centre = origin + moment * (1 / perimeter);
    Vec3d vector_area{};
    Index previous = opening.loop.back();
    for (const Index vertex : opening.loop) {
      const Triangle piece{centre, at(vertex), at(std::exchange(previous, vertex))};
      opening.area += piece.area();
      vector_area = vector_area + piece.vector_area();
    }
    const Vec3d normal = normalized(vector_area, Vec3d{});
    const double most_height = flatness * std::sqrt(length(vector_area) / 3);
    const auto is_in_plane = [&](Index v) {
      return std::abs(dot(at(v) - centre, normal)) < most_height;
    };
    opening.is_flat = is_closed && std::ranges::all_of(opening.loop, is_in_plane) &&
                      dot(mean_normal, normal) > -0.95 * perimeter;
    // A cone over a flat rim that is not convex covers some places twice.
    if (opening.is_flat) opening.area = length(vector_area);
    return opening;
  }

  std::span<const Point> vertices_;
  std::vector<Rims::Edge> edges_;
  std::vector<Index> next_;
  std::vector<bool> is_reached_;
};

}  // namespace

Rims::Rims(MeshView mesh, std::span<const OpenHalfEdge> halves, ParityForest& patches,
           std::span<const double> areas)
    : vertices_(mesh.vertices) {
  edges_.reserve(halves.size());
  for (const OpenHalfEdge half : halves) {
    edges_.push_back({half.from(mesh), half.to(mesh), patches.find(half.face).root,
                      mesh.triangle(half.face).unit_normal()});
  }
  set_reaches(areas);
  find_partners();
}

Vec3d Rims::inward_of(const Edge& edge) const {
  return normalized(cross(edge.normal, step_of(edge)), Vec3d{});
}

/// A gap is narrow beside both its patch and its loop: a quarter of a square panel's side at most.
void Rims::set_reaches(std::span<const double> areas) {
  ParityForest loops(vertices_.size());
  for (const Edge& edge : edges_) loops.join(edge.from, edge.to);
  std::unordered_map<Index, double> of_patch;
  std::unordered_map<Index, double> of_loop;
  for (const Edge& edge : edges_) {
    of_patch[edge.patch] += length(step_of(edge));
    of_loop[loops.find(edge.from).root] += length(step_of(edge));
  }
  for (Edge& edge : edges_) {
    edge.reach = std::min(of_loop[loops.find(edge.from).root] / 16,
                          areas[edge.patch] / of_patch[edge.patch]);
  }
}

void Rims::find_partners() {
  const math::Bvh bvh(numbers_below(edges_.size()), 4, [&](Index e) {
    return Aabb{min(at(edges_[e].from), at(edges_[e].to)),
                max(at(edges_[e].from), at(edges_[e].to))};
  });
  for (const Index e : bvh.items()) {
    tick("checking holes", e, edges_.size());
    Edge& edge = edges_[e];
    const Vec3d middle = mul_add(step_of(edge), 0.5, at(edge.from));
    const Vec3d along = normalized(step_of(edge), Vec3d{});
    const Vec3d inward = inward_of(edge);
    const double noise = 1e-3 * std::min(edge.reach, length(step_of(edge)));
    double& gap = edge.gap = edge.reach;
    // The partner lies across from the middle, and not farther along the rim.
    const auto may_hold_partner = [&](const Aabb& box) {
      const Vec3d offset = box.centre() - middle;
      return box.squared_distance(middle) <= gap * gap &&
             2 * std::abs(dot(offset, along)) <= length(offset) + 1.5 * box.diagonal() + 2 * noise;
    };
    bvh.search_from_nearest(middle, may_hold_partner, [&](Index number) {
      const Edge& other = edges_[number];
      const Vec3d step = step_of(other);
      if (number == e || !(std::abs(dot(step, along)) > 0.9 * length(step))) return;
      const Vec3d to_start = at(other.from) - middle;
      const Vec3d offset =
          mul_add(step, std::clamp(-dot(to_start, step) / dot(step, step), 0.0, 1.0), to_start);
      const double distance = length(offset);
      if (distance >= std::min(gap, other.reach) ||
          std::abs(dot(offset, along)) > distance / 2 + noise) {
        return;
      }
      // Across a wide gap, edges that merely pass near each other must not count.
      if (4 * distance > edge.reach && std::abs(dot(step, along)) < 0.98 * length(step)) return;
      // Plates in a stack fold back by more than 120 degrees, and the two sides of a narrow strip
      // have the strip between them.
      const bool is_behind = other.patch == edge.patch && dot(offset, inward) > distance / 2;
      if (dot(inward, inward_of(other)) > 0.51 || is_behind) return;
      gap = distance;
      edge.partner = number;
    });
  }
  for (Edge& edge : edges_) {
    const bool has_better =
        edge.partner != no_index && edge.gap > 3 * edges_[edge.partner].gap + edge.reach / 100;
    if (has_better) edge.partner = no_index;
  }
}

std::vector<Rims::Opening> Rims::openings(std::span<const ParityForest::Place> surfaces) const {
  std::vector<Edge> unbridged;
  for (Index e = 0; e < edges_.size(); ++e) {
    Edge edge = edges_[e];
    if (edge.partner != no_index && surfaces[edge.partner].root == surfaces[e].root) continue;
    edge.patch = surfaces[e].root;
    if (surfaces[e].turned) {
      std::swap(edge.from, edge.to);
      edge.normal = -edge.normal;
    }
    unbridged.push_back(edge);
  }
  return LoopTracer(vertices_, std::move(unbridged)).openings();
}

}  // namespace headrace::mesh
