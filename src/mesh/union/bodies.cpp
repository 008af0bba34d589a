#include "mesh/union/bodies.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "mesh/contact.hpp"
#include "mesh/edges.hpp"
#include "mesh/groups.hpp"

namespace headrace::mesh {
namespace {

FaceKind kind_of(std::span<const FaceKind> kinds, Index face) {
  return kinds.empty() ? FaceKind::solid : kinds[face];
}

/// How the faces of each kind are connected among themselves.
struct Connections {
  Connections(MeshView mesh, std::span<const FaceKind> kinds) : sets(mesh.faces.size()) {
    std::vector<HalfEdge> halves;
    // The half-edges of solids at each edge where more than two meet, end to end.
    std::vector<std::vector<HalfEdge>> crowds;
    EdgeTable(mesh.faces, mesh.vertices.size()).for_each([&](const Edge& edge) {
      for (const FaceKind kind : {FaceKind::solid, FaceKind::cavity, FaceKind::sheet}) {
        halves.clear();
        for (const HalfEdge half : edge.halves) {
          if (kind_of(kinds, half.face()) == kind) halves.push_back(half);
        }
        if (halves.size() == 2) sets.join(halves[0].face(), halves[1].face());
        if (kind == FaceKind::sheet || halves.empty()) continue;
        if (halves.size() > 2) {
          crowds.push_back(halves);
        } else if (Edge{edge.low, halves}.balance() != 0) {
          at_open_edges.push_back(halves[0].face());
        }
      }
    });
    for (const std::vector<HalfEdge>& crowd : crowds) join_unbalanced(crowd);
  }

  /// A shell that runs the edge as often one way as the other needs no other to close it there.
  void join_unbalanced(std::vector<HalfEdge> crowd) {
    std::ranges::sort(crowd, {}, [&](HalfEdge half) { return sets.find(half.face()).root; });
    std::vector<Index> unbalanced;
    for (auto first = crowd.begin(); first != crowd.end();) {
      const Index root = sets.find(first->face()).root;
      const auto last = std::find_if(
          first, crowd.end(), [&](HalfEdge half) { return sets.find(half.face()).root != root; });
      if (Edge{0, {first, last}}.balance() != 0) unbalanced.push_back(root);
      if (last - first > 2) in_tangles.push_back(root);
      first = last;
    }
    for (const Index root : unbalanced) sets.join(root, unbalanced[0]);
    if (unbalanced.empty()) return;
    in_tangles.push_back(unbalanced[0]);
    if (Edge{0, crowd}.balance() != 0) at_open_edges.push_back(unbalanced[0]);
  }

  ParityForest sets;
  // Some faces of the sets that are so.
  std::vector<Index> at_open_edges, in_tangles;
};

}  // namespace

Bodies::Bodies(MeshView mesh, std::span<const FaceKind> kinds, Index first_cap,
               bool is_one_manifold, double tolerance)
    : mesh_(mesh), tolerance_(tolerance), of_face_(mesh.faces.size()) {
  if (is_one_manifold) {
    list_.push_back({numbers_below(mesh.faces.size()), box_of(mesh.vertices),
                     kind_of(kinds, 0) == FaceKind::sheet});
  } else {
    find(kinds, first_cap);
  }
  bvh_ = {numbers_below(list_.size()), 4, [&](Index body) { return list_[body].box; }};
  parallel_ranges("checking faces", list_.size(), 1 + list_.size() / 64, [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) {
      Body& body = list_[i];
      // A cap may be a little off its rim's plane, which is no reason to search its shell.
      const std::span own(body.faces.begin(), std::ranges::lower_bound(body.faces, first_cap));
      if (is_one_manifold && !body.is_sheet) {
        body.seeds = seeds_of_contact(mesh, own, tolerance);
        body.is_tangled = !body.seeds.empty();
      } else {
        body.is_tangled = body.is_tangled || meets_itself(mesh, own, tolerance);
      }
      bool has_neighbour = false;
      bvh_.search(
          [&](const math::BvhNode& node) {
            return !has_neighbour && node.box.overlaps(body.box.grown(tolerance));
          },
          [&](Index other) {
            has_neighbour |= other != i && list_[other].box.overlaps(body.box.grown(tolerance));
          });
      if (body.is_tangled || has_neighbour) body.tree.emplace(mesh, body.faces, tolerance);
    }
  });
}

void Bodies::find(std::span<const FaceKind> kinds, Index first_cap) {
  Connections found({mesh_.vertices, mesh_.faces.first(first_cap)}, kinds);
  // What is inside an open shell depends on all the others, across their gaps.
  for (const Index face : found.at_open_edges) {
    if (found.sets.find(face).root == found.sets.find(found.at_open_edges[0]).root) continue;
    found.sets.join(face, found.at_open_edges[0]);
    found.in_tangles.push_back(face);
  }
  const Index open =
      found.at_open_edges.empty() ? no_index : found.sets.find(found.at_open_edges[0]).root;
  std::vector<Index> roots = roots_of(found.sets, first_cap);
  roots.resize(mesh_.faces.size(), open);

  for_each_group(roots, [&](Index root, std::span<const Index> faces) {
    Body body{{faces.begin(), faces.end()}, {}, kind_of(kinds, root) == FaceKind::sheet};
    double volume = 0;
    for (const Index f : faces) {
      of_face_[f] = static_cast<Index>(list_.size());
      body.box = body.box | mesh_.triangle(f).bounds();
      volume += mesh_.triangle(f).volume(mesh_.triangle(root).a);
    }
    body.is_closed = !body.is_sheet && root != open;
    body.is_cavity = body.is_closed && volume < -1e-13 * std::pow(body.box.diagonal(), 3);
    list_.push_back(std::move(body));
  });
  for (const Index face : found.in_tangles) list_[of_face_[face]].is_tangled = true;
}

bool Bodies::may_meet() const {
  return std::ranges::any_of(list_, [](const Body& body) { return body.tree.has_value(); });
}

}  // namespace headrace::mesh
