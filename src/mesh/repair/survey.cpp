#include "mesh/repair/survey.hpp"

#include <algorithm>

namespace headrace::mesh {

Survey::Survey(const MeshArrays& mesh)
    : edges(mesh.faces, mesh.vertices.size()), patches(mesh.faces.size()) {
  edges.for_each([&](const Edge& edge) {
    const auto halves = edge.halves;
    const auto differs = [&](HalfEdge h) { return h.opposite(mesh) != halves[0].opposite(mesh); };
    const bool one_face = std::none_of(halves.begin() + 1, halves.end(), differs);
    if (halves.size() == 2) [[likely]] {
      const bool clash = halves[0].ascends() == halves[1].ascends();
      has_clash |= clash;
      is_non_orientable |= !patches.join(halves[0].face(), halves[1].face(), clash);
      if (!one_face) return;
    }
    may_have_copies |= halves.size() > 1;
    if (one_face || halves.size() % 2 == 1) {
      for (const HalfEdge half : halves) open.push_back({half.face(), half.corner()});
    }
    if (halves.size() > 2) {
      non_manifold.push_back({edge.low, edge.high(), static_cast<Index>(incident_faces.size()),
                              static_cast<Index>(halves.size())});
      for (const HalfEdge half : halves) {
        incident_faces.push_back({half.face(), half.opposite(mesh), half.ascends()});
      }
    }
  });
}

bool fold_together(MeshView mesh, HalfEdge a, HalfEdge b) {
  const Vec3d first = mesh.triangle(a.face()).vector_area();
  const Vec3d second = mesh.triangle(b.face()).vector_area();
  const double alignment = dot(first, second) * (a.ascends() == b.ascends() ? 1 : -1);
  return alignment > 0 && alignment > 0.8 * length(first) * length(second);
}

}  // namespace headrace::mesh
