#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "base/parity_forest.hpp"
#include "mesh/geometry.hpp"

// Faces in sets, each of which is known by its lowest face.

namespace headrace::mesh {

inline std::vector<Index> numbers_below(std::size_t count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

inline std::vector<Index> roots_of(ParityForest& sets, std::size_t count) {
  std::vector<Index> roots(count);
  for (Index i = 0; i < count; ++i) roots[i] = sets.find(i).root;
  return roots;
}

/// The area of each set of faces, at its root.
inline std::vector<double> areas_by_root(MeshView mesh, ParityForest& sets) {
  std::vector<double> areas(mesh.faces.size());
  for (Index f = 0; f < mesh.faces.size(); ++f) areas[sets.find(f).root] += mesh.triangle(f).area();
  return areas;
}

/// Calls `visit(group, faces)` for each group in order, with its faces in order. A face's group is
/// the number of some face, or no_index for none.
template <class Visit>
void for_each_group(std::span<const Index> group_of_face, const Visit& visit) {
  std::vector<Index> ends(group_of_face.size() + 1);
  for (const Index group : group_of_face) {
    if (group != no_index) ++ends[group + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Index> faces(ends.back());
  for (Index f = 0; f < group_of_face.size(); ++f) {
    if (group_of_face[f] != no_index) faces[ends[group_of_face[f]]++] = f;
  }
  for (Index group = 0, first = 0; group < group_of_face.size(); first = ends[group++]) {
    tick("grouping faces", group + 1, ends.size());
    if (ends[group] > first)
      visit(group, std::span<const Index>(&faces[first], ends[group] - first));
  }
}

}  // namespace headrace::mesh
