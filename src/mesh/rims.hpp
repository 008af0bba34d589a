#pragma once

#include <span>
#include <vector>

#include "base/parity_forest.hpp"
#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// A half-edge that no face runs back along. It goes from `corner` of `face` to the next corner.
struct OpenHalfEdge {
  Index face;
  Index corner;

  Index from(MeshView mesh) const { return mesh.faces[face][corner]; }
  Index to(MeshView mesh) const { return mesh.faces[face][(corner + 1) % 3]; }
  Vec3d start(MeshView mesh) const { return to_vec3(mesh.vertices[from(mesh)]); }
  Vec3d step(MeshView mesh) const { return to_vec3(mesh.vertices[to(mesh)]) - start(mesh); }

  auto operator<=>(const OpenHalfEdge&) const = default;
};

/// The open edges of some patches. Those that run side by side bound gaps, across which the surface
/// goes on, and the others bound openings.
class Rims {
 public:
  struct Edge {
    Index from, to;
    /// The root of the edge's patch.
    Index patch;
    /// The unit normal of its face.
    Vec3d normal;
    /// The widest gap that it can bound.
    double reach = 0;
    /// The edge across the gap, or no_index.
    Index partner = no_index;
    /// How far away that is.
    double gap = 0;
  };

  struct Opening {
    /// The rim's vertices, in the direction that the faces run. It may step across gaps.
    std::vector<Index> loop;
    Index surface;
    /// That of the cone from the rim's centroid, which is exact for a flat, convex opening.
    double area;
    /// Whether a flat cap would fit the rim, and would not just lie on the faces there.
    bool is_flat;
  };

  /// `patches` joins the mesh's faces, and `areas` has each patch's area at its root. The vertices
  /// must outlive the rims.
  Rims(MeshView mesh, std::span<const OpenHalfEdge> halves, ParityForest& patches,
       std::span<const double> areas);

  const std::vector<Edge>& edges() const { return edges_; }
  Vec3d step_of(const Edge& edge) const { return at(edge.to) - at(edge.from); }

  /// `surfaces` gives, for each edge, the surface that its patch is in and whether the patch is
  /// reversed there. Only a gap within one surface is bridged.
  std::vector<Opening> openings(std::span<const ParityForest::Place> surfaces) const;

 private:
  Vec3d at(Index vertex) const { return to_vec3(vertices_[vertex]); }
  Vec3d inward_of(const Edge& edge) const;
  void set_reaches(std::span<const double> areas);
  void find_partners();

  std::span<const Point> vertices_;
  std::vector<Edge> edges_;
};

}  // namespace headrace::mesh
