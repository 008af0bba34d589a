#include "mesh/union/solids.hpp"

#include <algorithm>

#include "mesh/edges.hpp"
#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

bool any_may_meet(std::vector<Aabb> boxes, double tolerance) {
  std::ranges::sort(boxes, {}, [](const Aabb& box) { return box.low.x; });
  std::size_t budget = 1000 * boxes.size();
  for (auto a = boxes.begin(); a != boxes.end(); ++a) {
    const Aabb reach = a->grown(tolerance);
    for (auto b = a + 1; b != boxes.end() && b->low.x <= reach.high.x; ++b) {
      if (reach.overlaps(*b) || --budget == 0) return true;
    }
  }
  return false;
}

}  // namespace

Solids find_solids(const Mesh& mesh, double tolerance) {
  const auto vertices = mesh.vertices();
  const auto faces = mesh.faces();
  ParityForest shells(faces.size());
  ParityForest loops(vertices.size());
  std::vector<HalfEdge> open_halves;
  std::vector<Index> at_non_manifold;
  EdgeTable(faces, vertices.size()).for_each([&](const Edge& edge) {
    const int balance = edge.balance();
    for (const HalfEdge half : edge.halves) {
      if (balance == 0 || edge.halves.size() == 2) shells.join(half.face(), edge.halves[0].face());
      if (balance != 0 && half.ascends() == (balance > 0)) open_halves.push_back(half);
    }
    if (balance != 0) loops.join(edge.low, edge.high());
    if (balance == 0 && edge.halves.size() > 2) at_non_manifold.push_back(edge.halves[0].face());
  });

  // For each shell, by its first face: how much larger its holes could be.
  std::vector<double> spare(faces.size());
  for (Index f = 0; f < faces.size(); ++f) {
    spare[shells.find(f).root] += largest_hole_fraction * Triangle::of(vertices, faces[f]).area();
  }
  for (const HalfEdge half : open_halves) {
    const Face& face = faces[half.face()];
    const Index from = face[half.corner()];
    const Face cap{from, face[(half.corner() + 1) % 3], loops.find(from).root};
    spare[shells.find(half.face()).root] -= Triangle::of(vertices, cap).area();
  }

  Solids solids{std::vector<Index>(faces.size(), no_index), {}};
  std::vector<Aabb> boxes;
  std::vector<double> volumes;
  for (Index f = 0; f < faces.size(); ++f) {
    const Index root = shells.find(f).root;
    if (spare[root] <= 0) continue;
    if (root == f) {
      solids.of_face[f] = static_cast<Index>(boxes.size());
      boxes.emplace_back();
      volumes.push_back(0);
    }
    solids.of_face[f] = solids.of_face[root];
    for (const Index v : faces[f]) boxes[solids.of_face[f]].add(to_vec3(vertices[v]));
    const Vec3d apex = to_vec3(vertices[faces[root][0]]);
    volumes[solids.of_face[f]] += Triangle::of(vertices, faces[f]).volume(apex);
  }
  for (const double volume : volumes) solids.is_cavity.push_back(volume < 0);
  solids.is_compound.resize(boxes.size());
  for (const Index f : at_non_manifold) {
    if (solids.of_face[f] == no_index) continue;
    solids.is_compound[solids.of_face[f]] = true;
    solids.may_overlap = true;
  }
  solids.may_overlap = solids.may_overlap || any_may_meet(std::move(boxes), tolerance);
  return solids;
}

bool is_inside_out(const Mesh& mesh) {
  const Solids solids = find_solids(mesh, 0);
  const Vec3d centre = box_of(mesh.vertices()).centre();
  double volume = 0;
  for (Index f = 0; f < mesh.faces().size(); ++f) {
    if (solids.of_face[f] == no_index) continue;
    volume += Triangle::of(mesh.vertices(), mesh.faces()[f]).volume(centre);
  }
  // A flat mesh has a volume of either sign, by rounding.
  return volume < -1e-9 * std::pow(mesh.info().area, 1.5);
}

}  // namespace headrace::mesh
