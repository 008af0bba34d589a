#include <algorithm>
#include <numeric>
#include <optional>

#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

/// Each shell is represented by a few probe points just inside it, its outermost among them. A
/// probe is in another shell if most of its six rays along the axes say so, which tolerates holes.
class Nesting {
 public:
  Nesting(const MeshArrays& mesh, const Shells& shells, const std::vector<Index>& largest_first)
      : mesh_(mesh), shells_(shells), order_(largest_first), faces_(largest_first.size()) {
    for (Index f = 0; f < mesh.faces.size(); ++f) faces_[shells.of_face[f]].push_back(f);
  }

  /// For each shell, the shell directly around it, or no_index. A shell is around another only if
  /// it comes earlier in `largest_first`. Absent if the shells are too tangled to tell in good
  /// time.
  std::optional<std::vector<Index>> containers() {
    std::vector<NumberedPoint> points;
    for (Index rank = 1; rank < order_.size(); ++rank) add_probes(rank, points);
    const PointBvh bvh = bvh_of(std::move(points));
    for (Index rank = 0; rank + 1 < order_.size(); ++rank) {
      if (!claim_probes(rank, bvh)) return std::nullopt;
    }

    std::vector<Index> around(order_.size(), no_index);
    for (auto probe = probes_.begin(); probe != probes_.end();) {
      const Index rank = probe->rank;
      Index outermost = no_index;
      int outside_less_inside = 0;
      bool any_outside = false;
      for (; probe != probes_.end() && probe->rank == rank; ++probe) {
        outermost = std::min(outermost, probe->container);
        any_outside |= probe->container == no_index;
        outside_less_inside += probe->container == no_index ? 1 : -1;
      }
      // An open shell, such as the wall of a bore, reaches the surface around it.
      const bool enclosed =
          shells_.list[order_[rank]].open ? outside_less_inside < 0 : !any_outside;
      if (enclosed) around[order_[rank]] = order_[outermost];
    }
    return around;
  }

 private:
  struct Probe {
    Index rank;
    /// The rank of the smallest shell found around it so far.
    Index container = no_index;
    double crossings = 0;
  };

  void add_probes(Index rank, std::vector<NumberedPoint>& points) {
    const Shell& shell = shells_.list[order_[rank]];
    const std::vector<Index>& faces = faces_[order_[rank]];
    if (shell.sense == 0) return;
    // The barycentric weights are uneven, so that no ray meets an edge on a regular grid.
    const auto add = [&](Index face, int corner, double spread) {
      Face corners = mesh_.faces[face];
      std::rotate(corners.begin(), corners.begin() + corner, corners.end());
      const auto t = Triangle::of(mesh_.vertices, corners);
      const Vec3d inward = normalized(t.vector_area(), Vec3d{}) * static_cast<double>(-shell.sense);
      const Vec3d across = (t.b - t.a) * 0.3719 + (t.c - t.a) * 0.2843;
      points.push_back({t.a + across * spread + inward * (1e-5 * shell.box.longest_side()),
                        static_cast<Index>(probes_.size())});
      probes_.push_back({rank});
    };
    std::array<bool, 6> found{};
    for (const Index face : faces) {
      for (int corner = 0; corner < 3; ++corner) {
        const Point& p = mesh_.vertices[mesh_.faces[face][corner]];
        for (int side = 0; side < 6; ++side) {
          const Vec3d& bound = side < 3 ? shell.box.low : shell.box.high;
          if (found[side] || p[side % 3] != bound[side % 3]) continue;
          found[side] = true;
          add(face, corner, 0.01);
        }
      }
    }
    const std::size_t spread_out =
        std::min<std::size_t>(faces.size(), order_.size() < 1000 ? 96 : 8);
    for (std::size_t i = 0; i < spread_out; ++i) add(faces[i * faces.size() / spread_out], 0, 1);
  }

  /// For the rays from `p` along `axis`: 1 if one leaves the solid through `t`, -1 if it enters,
  /// half that if it hits an edge, and 0 if both miss.
  static double crossing(const Triangle& t, const Vec3d& p, int axis) {
    const Vec3d a = t.a - p;
    const Vec3d b = t.b - p;
    const Vec3d c = t.c - p;
    const double u = cross(b, c)[axis];
    const double v = cross(c, a)[axis];
    const double w = cross(a, b)[axis];
    if (std::min({u, v, w}) < 0 && std::max({u, v, w}) > 0) return 0;
    const double height = u * a[axis] + v * b[axis] + w * c[axis];
    if (height == 0) return 0;
    return std::copysign(u == 0 || v == 0 || w == 0 ? 0.5 : 1, height);
  }

  bool claim_probes(Index rank, const PointBvh& bvh) {
    const Shell& shell = shells_.list[order_[rank]];
    std::vector<Index> near;
    for_each_in(bvh, shell.box, [&](const NumberedPoint& entry) {
      --budget_;
      if (probes_[entry.id].rank > rank) near.push_back(entry.id);
    });
    if (near.empty()) return budget_ > 0;

    const std::vector<Index>& faces = faces_[order_[rank]];
    for (std::size_t i = 0; i < faces.size() && budget_ > 0; ++i) {
      tick("repairing", 16 * i, 16 * faces.size());
      const auto triangle = Triangle::of(mesh_.vertices, mesh_.faces[faces[i]]);
      const Aabb box = triangle.bounds();
      for (int axis = 0; axis < 3; ++axis) {
        Aabb column = box;
        column.low[axis] = shell.box.low[axis];
        column.high[axis] = shell.box.high[axis];
        for_each_in(bvh, column, [&](const NumberedPoint& entry) {
          --budget_;
          Probe& probe = probes_[entry.id];
          if (probe.rank > rank) probe.crossings += crossing(triangle, entry.point, axis);
        });
      }
    }
    for (const Index id : near) {
      if (std::abs(std::exchange(probes_[id].crossings, 0)) > 3) probes_[id].container = rank;
    }
    return budget_ > 0;
  }

  const MeshArrays& mesh_;
  const Shells& shells_;
  const std::vector<Index>& order_;
  std::vector<std::vector<Index>> faces_;
  std::vector<Probe> probes_;
  std::int64_t budget_ = 100'000'000 + 200 * std::ssize(mesh_.faces);
};

/// Loose patches with less area than an open shell are taken to have broken off the largest one.
Index leader_of_loose_patches(const Shells& shells, const std::vector<Index>& largest_first) {
  if (shells.loose == no_index) return no_index;
  for (const Index s : largest_first) {
    const Shell& shell = shells.list[s];
    if (shell.open && shell.area > shells.list[shells.loose].area) return s;
  }
  return no_index;
}

std::vector<bool> filled_shells(const MeshArrays& mesh, const Shells& shells,
                                const std::vector<bool>& two_sided) {
  std::vector<bool> filled(shells.list.size(), !two_sided.empty());
  for (std::size_t f = 0; !two_sided.empty() && f < mesh.faces.size(); ++f) {
    for (const Index v : mesh.faces[f]) {
      if (!two_sided[v]) filled[shells.of_face[f]] = false;
    }
  }
  return filled;
}

}  // namespace

Orientation orient(MeshArrays& mesh, Survey& survey, const std::vector<bool>& two_sided) {
  std::vector<bool> flipped(mesh.faces.size());
  Shells shells = find_shells(mesh, survey, flipped);
  std::vector<Shell>& list = shells.list;
  std::vector<Index> order(list.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::abs(list[a].volume) > std::abs(list[b].volume);
  });
  const Index leader = leader_of_loose_patches(shells, order);
  if (leader != no_index) list[shells.loose].sense = 0;

  const auto is_inward = [&](Index s) { return list[s].sense < 0; };
  std::optional containers = std::vector<Index>(list.size(), no_index);
  if (std::ranges::any_of(order, is_inward) && !std::ranges::all_of(order, is_inward)) {
    containers = Nesting(mesh, shells, order).containers();
  }
  const std::vector<bool> filled = filled_shells(mesh, shells, two_sided);
  std::vector<bool> is_cavity(list.size());
  std::vector<bool> reverse(list.size(), is_inward(order[0]));
  for (const Index s : containers ? std::span(order) : std::span<Index>()) {
    const Index around = (*containers)[s];
    is_cavity[s] =
        around != no_index && !is_cavity[around] && !filled[s] && is_inward(s) != is_inward(around);
    reverse[s] = is_inward(s) != is_cavity[s];
  }
  if (leader != no_index) reverse[shells.loose] = reverse[leader];

  if (std::find(reverse.begin(), reverse.end(), true) != reverse.end()) {
    for (Index f = 0; f < mesh.faces.size(); ++f) {
      if (reverse[shells.of_face[f]]) flip(mesh, f, flipped);
    }
  }
  return {static_cast<std::size_t>(std::count(flipped.begin(), flipped.end(), true)),
          containers.has_value()};
}

}  // namespace headrace::mesh
