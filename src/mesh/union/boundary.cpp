#include "mesh/union/boundary.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "math/bvh.hpp"
#include "mesh/mesh_data.hpp"
#include "mesh/repair/gaps.hpp"
#include "mesh/union/face_cutter.hpp"
#include "mesh/union/solids.hpp"

namespace headrace::mesh {
namespace {

constexpr std::size_t faces_per_task = 128;

/// The distance within which faces coincide. A probe's step of this length must survive rounding,
/// however far the mesh is from the origin.
double tolerance_of(const Mesh& mesh) {
  const Aabb box = Aabb::of(mesh.info().bounds);
  const double farthest = length(max(-box.low, box.high));
  return std::max(gap_tolerance(mesh.vertices()), 0x1p-48 * farthest);
}

Mesh without_loose_patches(const Mesh& mesh, const Solids& solids) {
  if (std::ranges::count(solids.of_face, no_index) == 0) return mesh;
  MeshArrays arrays{.vertices = {mesh.vertices().begin(), mesh.vertices().end()}};
  for (Index f = 0; f < mesh.faces().size(); ++f) {
    if (solids.of_face[f] != no_index) arrays.faces.push_back(mesh.faces()[f]);
  }
  return Mesh::from_arrays(std::move(arrays), {.repair = false});
}

/// Finds the faces of solids that may meet a face.
class FaceBvh {
 public:
  /// `solids` must outlive the BVH.
  FaceBvh(const Mesh& mesh, const Solids& solids) : solids_(solids) {
    std::vector<Item> items;
    for (Index f = 0; f < mesh.faces().size(); ++f) {
      if (solids.of_face[f] == no_index) continue;
      items.push_back(
          {Triangle::of(mesh.vertices(), mesh.faces()[f]).bounds(), f, solids.of_face[f]});
    }
    bvh_ = {std::move(items), 8, [](const Item& item) { return item.box; }};
    for (const math::BvhNode& node : bvh_.nodes()) {
      const auto below = std::span(bvh_.items()).subspan(node.first, node.count);
      const auto differs = [&](const Item& item) { return item.solid != below[0].solid; };
      solid_of_node_.push_back(std::ranges::any_of(below, differs) ? no_index : below[0].solid);
    }
  }

  /// Calls `visit(Index)` for the faces other than `face` whose boxes overlap `region`. Faces of
  /// its own solid are left out, unless that solid is compound.
  template <class Visit>
  void for_each_near(Index face, const Aabb& region, const Visit& visit) const {
    const Index own = solids_.of_face[face];
    const auto may_meet = [&, is_compound = solids_.is_compound[own]](const Aabb& box,
                                                                      Index solid) {
      return (is_compound || solid != own) && box.overlaps(region);
    };
    bvh_.search(
        [&](const math::BvhNode& node) {
          return may_meet(node.box, solid_of_node_[&node - bvh_.nodes().data()]);
        },
        [&](const Item& item) {
          if (item.face != face && may_meet(item.box, item.solid)) visit(item.face);
        });
  }

 private:
  struct Item {
    Aabb box;
    Index face, solid;
  };

  const Solids& solids_;
  math::Bvh<Item> bvh_;
  /// The solid of all the faces below a node, or no_index if they are of several.
  std::vector<Index> solid_of_node_;
};

/// A face that is not wholly on the boundary, and the fragments of it that are.
struct Trimmed {
  Index face;
  std::vector<Polygon> fragments;
};

class Trimmer {
 public:
  Trimmer(const Mesh& mesh, const Solids& solids, double tolerance, Contains contains)
      : mesh_(mesh),
        solids_(solids),
        bvh_(mesh, solids),
        tolerance_(tolerance),
        contains_(std::move(contains)) {}

  std::vector<Trimmed> trim(Index begin, Index end) const {
    std::vector<Trimmed> trimmed;
    Pending pending;
    for (Index f = begin; f < end; ++f) {
      if (solids_.of_face[f] != no_index && triangle(f).area() > 0) cut(f, pending);
      if (f + 1 == end || pending.probes.size() > 4096)
        classify(std::exchange(pending, {}), trimmed);
    }
    return trimmed;
  }

 private:
  struct CutFace {
    Index face;
    std::vector<FaceCutter::Fragment> fragments;
    /// Only a cavity can leave a face with no solid behind it. Other faces are not probed from
    /// behind, as a plate may be thinner than the step.
    bool meets_cavity;
  };

  /// Each fragment has a probe just in front, and then one behind if its face meets a cavity.
  struct Pending {
    std::vector<CutFace> faces;
    std::vector<Vec3d> probes;
  };

  Triangle triangle(Index face) const {
    return Triangle::of(mesh_.vertices(), mesh_.faces()[face]);
  }

  void cut(Index face, Pending& pending) const {
    FaceCutter cutter(triangle(face), tolerance_);
    bool meets_cavity = solids_.is_cavity[solids_.of_face[face]];
    bvh_.for_each_near(face, triangle(face).bounds().grown(tolerance_), [&](Index other) {
      cutter.meet(triangle(other), other < face);
      meets_cavity = meets_cavity || solids_.is_cavity[solids_.of_face[other]];
    });
    pending.faces.push_back({face, cutter.fragments(), meets_cavity});
    const Vec3d step = cutter.normal() * tolerance_;
    for (const auto& fragment : pending.faces.back().fragments) {
      pending.probes.push_back(fragment.centre + step);
      if (meets_cavity) pending.probes.push_back(fragment.centre - step);
    }
  }

  void classify(Pending pending, std::vector<Trimmed>& trimmed) const {
    const std::vector<bool> is_inside = contains_(pending.probes);
    std::size_t probe = 0;
    for (auto& [face, fragments, meets_cavity] : pending.faces) {
      std::vector<Polygon> kept;
      for (FaceCutter::Fragment& fragment : fragments) {
        const bool is_buried = is_inside[probe++];
        const bool is_backed = !meets_cavity || is_inside[probe++];
        if (!is_buried && is_backed && !fragment.is_taken)
          kept.push_back(std::move(fragment.corners));
      }
      if (kept.size() < fragments.size()) trimmed.push_back({face, std::move(kept)});
    }
  }

  const Mesh& mesh_;
  const Solids& solids_;
  FaceBvh bvh_;
  double tolerance_;
  Contains contains_;
};

std::optional<UnionBoundary> assemble(const Mesh& mesh,
                                      const std::vector<std::vector<Trimmed>>& trimmed) {
  MeshArrays arrays{.vertices = {mesh.vertices().begin(), mesh.vertices().end()}};
  std::vector<Index> origins;
  std::vector<bool> is_trimmed(mesh.faces().size());
  for (const std::vector<Trimmed>& some : trimmed) {
    for (const auto& [face, fragments] : some) {
      is_trimmed[face] = true;
      for (const Polygon& fragment : fragments) {
        const auto first = static_cast<Index>(arrays.vertices.size());
        for (const Vec3d& p : fragment) arrays.vertices.push_back({p.x, p.y, p.z});
        for (Index i = first + 2; i < arrays.vertices.size(); ++i) {
          arrays.faces.push_back({first, i - 1, i});
        }
      }
      origins.resize(arrays.faces.size(), face);
    }
  }
  if (std::ranges::count(is_trimmed, true) == 0) return std::nullopt;
  for (Index f = 0; f < is_trimmed.size(); ++f) {
    if (is_trimmed[f] || Triangle::of(mesh.vertices(), mesh.faces()[f]).area() == 0) continue;
    arrays.faces.push_back(mesh.faces()[f]);
    origins.push_back(f);
  }
  if (origins.empty()) return std::nullopt;
  return UnionBoundary{Mesh::from_arrays(std::move(arrays), {.repair = false}), std::move(origins)};
}

}  // namespace

std::optional<UnionBoundary> union_boundary(const Mesh& mesh,
                                            const std::function<Contains(const Mesh&)>& inside_of) {
  if (full_info(mesh).is_one_manifold) return std::nullopt;
  const double tolerance = tolerance_of(mesh);
  const Solids solids = find_solids(mesh, tolerance);
  if (!solids.may_overlap) return std::nullopt;

  const Trimmer trimmer(mesh, solids, tolerance, inside_of(without_loose_patches(mesh, solids)));
  const std::size_t count = mesh.faces().size();
  std::vector<std::vector<Trimmed>> trimmed((count + faces_per_task - 1) / faces_per_task);
  parallel_ranges("joining shells", count, faces_per_task, [&](std::size_t begin, std::size_t end) {
    trimmed[begin / faces_per_task] = trimmer.trim(begin, end);
  });
  return assemble(mesh, trimmed);
}

}  // namespace headrace::mesh
