#include <algorithm>
#include <optional>

#include "mesh/contact.hpp"
#include "mesh/face_cutter.hpp"
#include "mesh/face_tree.hpp"
#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

/// Finds the shell directly around each one. A shell's rank is its place in `largest_first`.
class Nesting {
 public:
  Nesting(MeshView mesh, std::span<Shell* const> largest_first, double tolerance)
      : mesh_(mesh),
        shells_(largest_first),
        tolerance_(tolerance),
        trees_(largest_first.size()),
        bvh_(numbers_below(shells_.size()), 4, [&](Index rank) { return shells_[rank]->box; }) {}

  /// The rank of the smallest larger shell that this one lies wholly within, or no_index.
  Index container_of(Index rank) {
    const Shell& shell = *shells_[rank];
    const double slack = 2 * tolerance_ + (shell.is_open ? shell.box.longest_side() / 10 : 0);
    const auto may_hold = [&](const Aabb& box) { return box.grown(slack).contains(shell.box); };
    std::vector<Index> others;
    bvh_.search([&](const math::BvhNode& node) { return may_hold(node.box); },
                [&](Index other) {
                  if (other < rank && may_hold(shells_[other]->box)) others.push_back(other);
                });
    for (std::ranges::make_heap(others); !others.empty(); others.pop_back()) {
      if (++steps_ % 256 == 0) report_progress("repairing", 1.0 * rank / shells_.size());
      std::ranges::pop_heap(others);
      if (shell.is_open ? lies_mostly_within(shell, others.back())
                        : lies_within(shell, others.back())) {
        return others.back();
      }
    }
    return no_index;
  }

 private:
  const FaceTree& tree_of(Index rank) {
    if (!trees_[rank]) trees_[rank].emplace(mesh_, shells_[rank]->faces, tolerance_);
    return *trees_[rank];
  }

  /// Whether the other shell holds the place just inside `shell`, at a point of one of its faces.
  bool holds(Index other, const Shell& shell, Index face, const Vec3d& point) {
    const double depth = std::copysign(2 * tolerance_, shell.volume);
    const Vec3d probe = point - mesh_.triangle(face).unit_normal() * depth;
    return shells_[other]->is_open ? std::abs(tree_of(other).mean_winding(probe)) > 0.5
                                   : tree_of(other).winding_number(probe) != 0;
  }

  /// An open shell, such as the wall of a bore, reaches the surface around it.
  bool lies_mostly_within(const Shell& shell, Index other) {
    const std::size_t count = std::min<std::size_t>(shell.faces.size(), 32);
    std::size_t inside = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Index face = shell.faces[i * shell.faces.size() / count];
      inside += holds(other, shell, face, mesh_.triangle(face).centroid()) ? 1 : 0;
    }
    return 2 * inside > count;
  }

  /// The shell can leave a closed one only near that one's faces.
  bool lies_within(const Shell& shell, Index other) {
    bool is_probed = false;
    for (const Index face : shell.faces) {
      tick("repairing", face + 1, mesh_.faces.size() + 1);
      const Triangle triangle = mesh_.triangle(face);
      if (triangle.area() == 0) continue;
      FaceCutter cutter(triangle, tolerance_);
      bool may_leave = !is_probed || shells_[other]->is_open;
      tree_of(other).for_each_near(triangle.bounds(), [&](Index near) {
        may_leave = true;
        if (faces_meet(mesh_, face, near, tolerance_)) cutter.meet(mesh_.triangle(near), {});
      });
      if (!may_leave) continue;
      for (const FaceCutter::Fragment& fragment : cutter.cut().fragments) {
        if (!holds(other, shell, face, fragment.centre)) return false;
      }
      is_probed = true;
    }
    return true;
  }

  MeshView mesh_;
  std::span<Shell* const> shells_;
  double tolerance_;
  std::vector<std::optional<FaceTree>> trees_;
  math::Bvh<Index> bvh_;
  std::size_t steps_ = 0;
};

/// What the file says of a solid's shell, and of any others that coincide with it.
struct Reading {
  Index container;
  /// The rank of the first shell that coincides with this one, which may be its own.
  Index model;
  /// Of the one that is listed first.
  const Shell* first;
  bool is_two_sided;
};

std::vector<Reading> read_nesting(MeshView mesh, std::span<Shell* const> solids, double tolerance) {
  Nesting nesting(mesh, solids, tolerance);
  std::vector<Reading> readings;
  for (Index rank = 0; rank < solids.size(); ++rank) {
    const Shell& shell = *solids[rank];
    const Index found = nesting.container_of(rank);
    const Index around = found == no_index ? no_index : readings[found].model;
    readings.push_back({around, rank, &shell, shell.sides != Sides::one});
    if (around == no_index ||
        std::abs(solids[around]->volume) - std::abs(shell.volume) > 4 * tolerance * shell.area) {
      continue;
    }
    readings[rank].model = around;
    Reading& model = readings[around];
    model.is_two_sided = model.is_two_sided || (shell.volume < 0) != (model.first->volume < 0);
    model.first = std::min(model.first, &shell);
  }
  return readings;
}

}  // namespace

std::size_t orient(MeshArrays& mesh, std::vector<Shell>& shells, Nested nested, double tolerance,
                   std::vector<bool>& flipped) {
  std::vector<Shell*> solids;
  for (Shell& shell : shells) {
    if (shell.kind != FaceKind::sheet) solids.push_back(&shell);
  }
  std::ranges::stable_sort(solids, std::greater(),
                           [](auto* shell) { return std::abs(shell->volume); });

  std::size_t ambiguous = 0;
  const std::vector<Reading> readings =
      nested == Nested::solid ? std::vector<Reading>() : read_nesting(mesh, solids, tolerance);
  for (Index rank = 0; rank < readings.size(); ++rank) {
    const Reading& own = readings[rank];
    Shell& shell = *solids[rank];
    if (own.model != rank) shell.kind = solids[own.model]->kind;
    if (own.model != rank || own.container == no_index ||
        solids[own.container]->kind == FaceKind::cavity)
      continue;
    const Reading& outer = readings[own.container];
    // Among shells of one side, one of two is a cavity together with the solid that fills it.
    const bool is_filled = own.is_two_sided && !outer.is_two_sided;
    const bool is_against = (own.first->volume < 0) != (outer.first->volume < 0) && !is_filled;
    // Solids that share edges where they cross may have been parted into their union and overlap.
    if (!is_against && shell.cluster == solids[own.container]->cluster) continue;
    if (is_against || nested == Nested::cavity) {
      shell.kind = FaceKind::cavity;
    } else {
      ++ambiguous;
    }
  }
  for (const Shell* shell : solids) {
    if ((shell->volume < 0) == (shell->kind == FaceKind::cavity)) continue;
    for (const Index f : shell->faces) flip(mesh, f, flipped);
  }
  return ambiguous;
}

}  // namespace headrace::mesh
