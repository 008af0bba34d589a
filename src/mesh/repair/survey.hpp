#pragma once

#include <utility>
#include <vector>

#include "base/parity_forest.hpp"
#include "math/bvh.hpp"
#include "mesh/edges.hpp"

namespace headrace::mesh {

/// A half-edge that no face runs back along. It goes from `corner` of `face` to the next corner.
struct OpenHalfEdge {
  Index face;
  Index corner;

  Index from(const MeshArrays& mesh) const { return mesh.faces[face][corner]; }
  Index to(const MeshArrays& mesh) const { return mesh.faces[face][(corner + 1) % 3]; }
  Vec3d start(const MeshArrays& mesh) const { return to_vec3(mesh.vertices[from(mesh)]); }
  Vec3d step(const MeshArrays& mesh) const {
    return to_vec3(mesh.vertices[to(mesh)]) - start(mesh);
  }

  auto operator<=>(const OpenHalfEdge&) const = default;
};

/// One face at a non-manifold edge.
struct IncidentFace {
  Index face;
  /// The face's vertex that is not on the edge.
  Index opposite;
  bool ascends;
};

/// An edge with more than two faces, which are `Survey::incident_faces[first]` onward.
struct NonManifoldEdge {
  Index low, high, first, count;
};

/// How the faces are connected. For a watertight manifold mesh all the lists are empty.
struct Survey {
  explicit Survey(const MeshArrays& mesh);

  /// Faces joined across manifold edges. A face is marked as turned if it disagrees with its root.
  ParityForest patches;
  /// The half-edges of each edge with an odd number of faces, or only copies of one face.
  std::vector<OpenHalfEdge> open;
  std::vector<NonManifoldEdge> non_manifold;
  std::vector<IncidentFace> incident_faces;
  /// Two neighbours are wound against each other.
  bool has_clash = false;
  /// No winding suits every neighbour, as on a Moebius strip.
  bool is_non_orientable = false;
  /// Two faces have the same three vertices, or may have.
  bool may_have_copies = false;
};

struct NumberedPoint {
  Vec3d point;
  Index id;

  Aabb box() const { return {point, point}; }
};

using PointBvh = math::Bvh<NumberedPoint>;

inline PointBvh bvh_of(std::vector<NumberedPoint> points) {
  return {std::move(points), 12, [](const NumberedPoint& p) -> auto& { return p.point; }};
}

/// Calls `visit(NumberedPoint)` for each point in `region`.
template <class Visit>
void for_each_in(const PointBvh& bvh, const Aabb& region, const Visit& visit) {
  bvh.search([&](const math::BvhNode& node) { return node.box.overlaps(region); },
             [&](const NumberedPoint& p) {
               if (region.overlaps(p.box())) visit(p);
             });
}

inline void flip(MeshArrays& mesh, Index face, std::vector<bool>& flipped) {
  std::swap(mesh.faces[face][1], mesh.faces[face][2]);
  flipped[face].flip();
}

}  // namespace headrace::mesh
