#include "mesh/repair/listed_shells.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>

#include "mesh/arrays.hpp"
#include "mesh/repair/survey.hpp"

namespace headrace::mesh {
namespace {

/// The exclusive or of these is 0 for faces that use each edge an even number of times.
std::uint64_t edge_signature(const Face& face) {
  return hash_of_edge(face[0], face[1]) ^ hash_of_edge(face[1], face[2]) ^
         hash_of_edge(face[2], face[0]);
}

/// Calls `visit(items)` for each run of consecutive items whose signatures cancel. The items on
/// either side of a run then count as consecutive.
template <class SignatureOf, class Visit>
void for_closed_runs(std::span<const Index> items, const SignatureOf& signature_of,
                     const Visit& visit) {
  std::vector<Index> waiting;
  // The signature of the first so many waiting items.
  std::vector<std::uint64_t> sums{0};
  // A hash table of places in `sums`. The last that came is the first to go, so none need move.
  Buffer<Index> slots(std::bit_ceil(2 * items.size() + 2));
  std::ranges::fill(slots, no_index);
  const auto slot_of = [&](std::uint64_t sum) -> Index& {
    std::size_t i = sum & (slots.size() - 1);
    while (slots[i] != no_index && sums[slots[i]] != sum) i = (i + 1) & (slots.size() - 1);
    return slots[i];
  };
  slot_of(0) = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    tick("repairing", i, items.size());
    waiting.push_back(items[i]);
    const std::uint64_t sum = sums.back() ^ signature_of(items[i]);
    Index& slot = slot_of(sum);
    if (slot == no_index) {
      slot = static_cast<Index>(sums.size());
      sums.push_back(sum);
      continue;
    }
    const std::size_t kept = slot;
    visit(std::span<const Index>(waiting).subspan(kept));
    waiting.resize(kept);
    for (; sums.size() > kept + 1; sums.pop_back()) slot_of(sums.back()) = no_index;
  }
}

class ShellFinder {
 public:
  ShellFinder(const MeshArrays& mesh, const EdgeTable& edges, double tolerance)
      : mesh_(mesh),
        edges_(edges),
        tolerance_(tolerance),
        sets_(mesh.faces.size()),
        is_listed_(mesh.faces.size()),
        is_panel_apart_(mesh.faces.size()) {}

  /// The shell of each face, or no_index.
  std::vector<Index> run(std::span<const Index> order) && {
    find_runs(order);
    if (std::ranges::count(is_listed_, true) == 0) return {};
    join_copies();
    join_held_faces();
    return shell_numbers();
  }

 private:
  /// A closed run that is the two sides of one panel.
  struct Panel {
    std::vector<Index> faces;
    /// That of one side.
    std::uint64_t signature;
  };

  void add_shell(std::span<const Index> faces, Index first) {
    for (const Index face : faces) {
      sets_.join(first, face);
      is_listed_[face] = true;
    }
  }

  /// A shell may also list both sides of each of its panels, one panel after another.
  void find_runs(std::span<const Index> order) {
    std::vector<Panel> panels;
    std::vector<Index> apart;
    std::vector<Index> places(order.size());
    for (Index i = 0; i < order.size(); ++i) places[order[i]] = i;
    const auto of_face = [&](Index face) { return edge_signature(mesh_.faces[face]); };
    for_closed_runs(order, of_face, [&](std::span<const Index> run) {
      const std::vector<Index> side = first_side_of(run);
      if (side.empty()) {
        for (; !apart.empty() && places[panels[apart.back()].faces[0]] > places[run[0]];)
          apart.pop_back();
        return add_shell(run, run[0]);
      }
      apart.push_back(static_cast<Index>(panels.size()));
      Panel& panel = panels.emplace_back(Panel{{run.begin(), run.end()}, 0});
      for (const Index face : side) panel.signature ^= of_face(face);
    });
    for (const Index panel : apart) {
      for (const Index face : panels[panel].faces) is_panel_apart_[face] = true;
    }
    const auto of_panel = [&](Index panel) { return panels[panel].signature; };
    for_closed_runs(numbers_below(panels.size()), of_panel, [&](std::span<const Index> run) {
      if (run.size() <= 2) return;
      for (const Index panel : run) add_shell(panels[panel].faces, panels[run[0]].faces[0]);
    });
  }

  /// Empty unless the run is a panel: copies of some faces, or flat, or a warped quad.
  std::vector<Index> first_side_of(std::span<const Index> run) const {
    const Vec3d apex = mesh_.triangle(run[0]).a;
    std::uint64_t uncopied = 0;
    double area = 0;
    double bulk = 0;
    for (const Index face : run) {
      uncopied ^= edge_signature(mesh_.faces[face]) * (edge_signature(mesh_.faces[face]) | 1);
      area += mesh_.triangle(face).area();
      bulk += std::abs(mesh_.triangle(face).volume(apex));
    }
    std::vector<Index> side;
    if (uncopied == 0) {
      const auto key = [&](Index face) { return edge_signature(mesh_.faces[face]); };
      side.assign(run.begin(), run.end());
      std::ranges::sort(side, {}, key);
      side.erase(std::ranges::unique(side, {}, key).begin(), side.end());
    } else if (bulk <= area * (run.size() == 4 ? most_quad_warp * std::sqrt(area) : tolerance_)) {
      double left = area / 2;
      for (auto face = run.begin(); face != run.end() && left > mesh_.triangle(*face).area() / 2;
           ++face) {
        left -= mesh_.triangle(side.emplace_back(*face)).area();
      }
    }
    return side;
  }

  std::vector<Index> shell_numbers() {
    std::vector<Index> shells(is_listed_.size(), no_index);
    for (Index f = 0; f < shells.size(); ++f) {
      if (is_listed_[f]) shells[f] = sets_.find(f).root;
    }
    return shells;
  }

  /// Shells that have the same vertices are one shell that is listed again.
  void join_copies() {
    std::vector<Index> last_user(mesh_.vertices.size(), no_index);
    std::unordered_map<std::uint64_t, Index> by_vertices;
    for_each_group(shell_numbers(), [&](Index shell, std::span<const Index> faces) {
      std::uint64_t signature = 0;
      for (const Index face : faces) {
        for (const Index v : mesh_.faces[face]) {
          if (std::exchange(last_user[v], shell) != shell) signature ^= hash_of_edge(v, v);
        }
      }
      sets_.join(by_vertices.try_emplace(signature, shell).first->second, shell);
    });
  }

  /// The spare pieces that are flat, have one side, and are held by more than one shell.
  std::vector<Index> sheets_between_shells(ParityForest& pieces,
                                           std::span<const std::pair<Index, Index>> holds) const {
    struct Sums {
      Vec3d vector_area{};
      double area = 0;
      std::uint64_t signature = 0;
      std::set<Index> shells;
    };
    std::unordered_map<Index, Sums> of_piece;
    for (Index f = 0; f < is_listed_.size(); ++f) {
      if (is_listed_[f]) continue;
      Sums& sums = of_piece[pieces.find(f).root];
      sums.vector_area = sums.vector_area + mesh_.triangle(f).vector_area();
      sums.area += mesh_.triangle(f).area();
      sums.signature ^= edge_signature(mesh_.faces[f]);
    }
    for (const auto& [face, shell] : holds) of_piece[pieces.find(face).root].shells.insert(shell);
    std::vector<Index> found;
    for (const auto& [piece, sums] : of_piece) {
      if (sums.shells.size() > 1 && sums.signature != 0 &&
          length(sums.vector_area) > 0.99 * sums.area)
        found.push_back(piece);
    }
    return found;
  }

  /// Of the faces in no shell, those that hang together with a free edge are let be. So is a sheet
  /// between shells, and a bulkhead whose two sides are listed apart from a whole tank.
  void join_held_faces() {
    const auto is_spare = [&](HalfEdge half) { return !is_listed_[half.face()]; };
    ParityForest pieces(is_listed_.size());
    std::vector<Index> at_free_edges;
    std::vector<Index> unlike_bulkheads;
    // A spare face, and a shell at one of its edges.
    std::vector<std::pair<Index, Index>> holds;
    std::vector<HalfEdge> skin;
    edges_.for_each([&](const Edge& edge) {
      const auto first = std::ranges::find_if(edge.halves, is_spare);
      if (first == edge.halves.end()) return;
      bool is_free = true;
      for (const HalfEdge half : edge.halves) {
        if (is_spare(half)) pieces.join(half.face(), first->face());
        if (!is_spare(half)) holds.emplace_back(first->face(), sets_.find(half.face()).root);
        is_free = is_free && is_spare(half) && fold_together(mesh_, *first, half);
      }
      if (is_free) at_free_edges.push_back(first->face());
      skin.assign(edge.halves.begin(), edge.halves.end());
      std::erase_if(skin,
                    [&](HalfEdge half) { return is_spare(half) && is_panel_apart_[half.face()]; });
      const bool is_plain =
          skin.empty() || (skin.size() == 2 && std::ranges::none_of(skin, is_spare) &&
                           !fold_together(mesh_, skin[0], skin[1]));
      if (!is_plain) unlike_bulkheads.push_back(first->face());
    });
    std::vector<bool> is_loose(is_listed_.size(), true);
    for (const Index face : unlike_bulkheads) is_loose[pieces.find(face).root] = false;
    for (const Index face : at_free_edges) is_loose[pieces.find(face).root] = true;
    for (const Index piece : sheets_between_shells(pieces, holds)) is_loose[piece] = true;

    const auto is_held = [&](HalfEdge half) {
      return is_spare(half) && !is_loose[pieces.find(half.face()).root];
    };
    edges_.for_each([&](const Edge& edge) {
      const auto held = std::ranges::find_if(edge.halves, is_held);
      if (held == edge.halves.end()) return;
      for (const HalfEdge half : edge.halves) sets_.join(half.face(), held->face());
    });
    for (Index f = 0; f < is_listed_.size(); ++f) {
      if (!is_loose[pieces.find(f).root]) is_listed_[f] = true;
    }
  }

  MeshView mesh_;
  const EdgeTable& edges_;
  double tolerance_;
  ParityForest sets_;
  std::vector<bool> is_listed_;
  /// The faces of the panels that are not listed in the midst of a shell.
  std::vector<bool> is_panel_apart_;
};

}  // namespace

bool detach_listed_shells(MeshArrays& mesh, const EdgeTable& edges, std::span<const Index> order,
                          double tolerance) {
  const std::vector<Index> shells = ShellFinder(mesh, edges, tolerance).run(order);
  if (std::ranges::adjacent_find(shells, std::not_equal_to()) == shells.end()) return false;
  detach(mesh, shells);
  return true;
}

}  // namespace headrace::mesh
