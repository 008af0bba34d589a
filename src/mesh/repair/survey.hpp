#pragma once

#include <utility>
#include <vector>

#include "base/parity_forest.hpp"
#include "math/bvh.hpp"
#include "mesh/edges.hpp"

namespace headrace::mesh {

/// The side of a face that runs from `corner` to the next.
struct RimSide {
  Index face;
  Index corner;

  Index from(const MeshArrays& mesh) const { return mesh.faces[face][corner]; }
  Index to(const MeshArrays& mesh) const { return mesh.faces[face][(corner + 1) % 3]; }
  Vec3d start(const MeshArrays& mesh) const { return to_vec3(mesh.vertices[from(mesh)]); }
  Vec3d step(const MeshArrays& mesh) const {
    return to_vec3(mesh.vertices[to(mesh)]) - start(mesh);
  }

  auto operator<=>(const RimSide&) const = default;
};

/// One face at a junction.
struct Wing {
  Index face;
  /// The vertex that is not on the junction's edge.
  Index tip;
  bool rises;
};

/// An edge with more than two faces, which are `wings[first]` onward.
struct Junction {
  Index low, high, first, count;
};

/// How the faces fit together. For a sound mesh all the lists are empty.
struct Survey {
  explicit Survey(const MeshArrays& mesh);

  /// Faces joined across the edges that have two, turned where they disagree.
  ParityForest patches;
  /// The sides at each edge with an odd number of faces, or only copies of one face.
  std::vector<RimSide> rim;
  std::vector<Junction> junctions;
  std::vector<Wing> wings;
  /// Two neighbours are wound against each other.
  bool has_misfit = false;
  /// No winding suits every neighbour, as on a Moebius strip.
  bool has_twist = false;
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

inline void turn_over(MeshArrays& mesh, Index face, std::vector<bool>& turned) {
  std::swap(mesh.faces[face][1], mesh.faces[face][2]);
  turned[face].flip();
}

}  // namespace headrace::mesh
