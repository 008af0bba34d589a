#include <algorithm>
#include <numeric>

#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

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
    containers = find_containers(mesh, shells, order);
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
