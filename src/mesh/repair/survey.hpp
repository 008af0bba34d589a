#pragma once

#include <utility>
#include <vector>

#include "base/key.hpp"
#include "math/bvh.hpp"
#include "mesh/edges.hpp"
#include "mesh/groups.hpp"
#include "mesh/rims.hpp"

namespace headrace::mesh {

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

  EdgeTable edges;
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

/// The two ways to cut a quad enclose at most this times their area to the power 1.5. That is a
/// square folded by some 25 degrees, and a regular tetrahedron has 0.05.
inline constexpr double most_quad_warp = 0.02;

/// The same either way along the edge.
inline std::uint64_t hash_of_edge(Index a, Index b) {
  return Key(std::uint64_t{std::min(a, b)} << 32 | std::max(a, b)).bits();
}

/// Whether two faces at one edge lie on nearly the same side of it.
bool fold_together(MeshView mesh, HalfEdge a, HalfEdge b);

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
