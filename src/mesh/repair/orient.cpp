#include <algorithm>
#include <numeric>

#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

/// Scraps that are the lesser part of the open faces broke off the largest holed shell.
Index shell_that_scraps_follow(const Shells& shells, const std::vector<Index>& largest_first) {
  if (shells.scraps == no_index) return no_index;
  for (const Index s : largest_first) {
    const Shell& shell = shells.list[s];
    if (shell.open && shell.area > shells.list[shells.scraps].area) return s;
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
  std::vector<bool> turned(mesh.faces.size());
  Shells shells = find_shells(mesh, survey, turned);
  std::vector<Shell>& list = shells.list;
  std::vector<Index> order(list.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::abs(list[a].volume) > std::abs(list[b].volume);
  });
  const Index leader = shell_that_scraps_follow(shells, order);
  if (leader != no_index) list[shells.scraps].sense = 0;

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
  if (leader != no_index) reverse[shells.scraps] = reverse[leader];

  if (std::ranges::count(reverse, true) > 0) {
    for (Index f = 0; f < mesh.faces.size(); ++f) {
      if (reverse[shells.of_face[f]]) turn_over(mesh, f, turned);
    }
  }
  return {static_cast<std::size_t>(std::count(turned.begin(), turned.end(), true)),
          containers.has_value()};
}

}  // namespace headrace::mesh
