#include "mesh/enclosure.hpp"

#include <algorithm>

#include "mesh/groups.hpp"
#include "mesh/mesh_data.hpp"
#include "mesh/rims.hpp"
#include "mesh/triangulator.hpp"

namespace headrace::mesh {
namespace {

/// Whether some patch that has none of the open half-edges is wound inward.
bool has_inward_patch(MeshView mesh, ParityForest& patches, std::span<const OpenHalfEdge> open) {
  if (patches.is_one_set()) return false;
  std::vector<double> volumes(mesh.faces.size());
  for (Index f = 0; f < volumes.size(); ++f) {
    const Index root = patches.find(f).root;
    volumes[root] += mesh.triangle(f).volume(mesh.triangle(root).a);
  }
  for (const OpenHalfEdge half : open) volumes[patches.find(half.face).root] = 0;
  return std::ranges::min(volumes) < 0;
}

}  // namespace

Enclosure::Enclosure(const Mesh& mesh)
    : vertices_(mesh.vertices()),
      all_faces_(mesh.faces()),
      has_sheets_(mesh.data().sheet_faces > 0),
      has_cavity_(std::ranges::count(mesh.data().kinds, FaceKind::cavity) > 0),
      box_(has_sheets_ ? Aabb() : Aabb::of(mesh.data().summary.bounds)) {
  for (std::size_t f = 0; has_sheets_ && f < all_faces_.size(); ++f) {
    if (mesh.data().kinds[f] == FaceKind::sheet) continue;
    own_faces_.push_back(all_faces_[f]);
    box_ = box_ | Triangle::of(vertices_, all_faces_[f]).bounds();
  }
  if (has_sheets_ || !mesh.data().summary.closed) cap_flat_openings();
}

void Enclosure::cap_flat_openings() {
  const MeshView mesh = solid();
  ParityForest patches(mesh.faces.size());
  std::vector<OpenHalfEdge> halves;
  EdgeTable(mesh.faces, vertices_.size()).for_each([&](const Edge& edge) {
    int excess = edge.balance();
    edge.join_faces(patches);
    for (const HalfEdge half : edge.halves) {
      if (excess == 0 || half.ascends() != (excess > 0)) continue;
      halves.push_back({half.face(), half.corner()});
      excess -= half.ascends() ? 1 : -1;
    }
  });
  if (halves.empty()) return;
  has_cavity_ = has_cavity_ || has_inward_patch(mesh, patches, halves);

  const Rims rims(mesh, halves, patches, areas_by_root(mesh, patches));
  Triangulator triangulator(vertices_);
  std::vector<Face> cap;
  for (const auto& opening : rims.openings(std::vector<ParityForest::Place>(halves.size()))) {
    if (!opening.is_flat) continue;
    const std::vector<Index>& loop = opening.loop;
    cap.clear();
    for (std::size_t i = loop.size() - 1; i >= 2; --i)
      cap.push_back({loop[0], loop[i], loop[i - 1]});
    if (triangulator.recut(cap)) flat_caps_.insert(flat_caps_.end(), cap.begin(), cap.end());
  }

  std::vector<OpenEdge> all;
  for (const Rims::Edge& edge : rims.edges()) all.push_back({edge.from, edge.to, 1});
  for (const Face& face : flat_caps_) {
    for (int i = 0; i < 3; ++i) all.push_back({face[i], face[(i + 1) % 3], 1});
  }
  open_edges_ = net_edges(std::move(all));
}

bool Enclosure::is_inside_out() const {
  // A flat mesh has a volume of either sign, by rounding.
  return volume_of(solid(), box_.centre()) < -1e-9 * std::pow(box_.diagonal(), 3);
}

}  // namespace headrace::mesh
