#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mesh/draft.hpp"
#include "mesh/edges.hpp"

namespace headrace::mesh {

/// Cuts polygons with the same corners into the same triangles, so that they show as copies.
/// Returns whether there were any.
bool cut_copies_alike(MeshArrays& mesh, std::span<const PolygonFaces> polygons);

/// The same for patches that have one rim and coincide, as the two sides of a panel do.
bool cut_twins_alike(MeshArrays& mesh, const EdgeTable& edges, double tolerance);

/// What the copies of a vertex's faces showed. Each kind is a case of the one before it.
enum class Sides : std::uint8_t {
  one,
  /// The faces were listed both ways round.
  two,
  /// The faces around them close up without them, so they now have vertices of their own.
  pane,
  /// They have no free edge, and may be the wall between two solids.
  wall,
};

/// Keeps one of the faces that have the same three vertices, or more where solids that overlap need
/// them to stay closed. Returns the sides of each vertex, or nothing if there were no copies.
std::vector<Sides> drop_copies(MeshArrays& mesh, const EdgeTable& given_edges);

/// Marks the chosen faces that pair off with one that has the same vertices and the other winding.
std::vector<bool> opposed_pairs(std::span<const Face> faces, std::span<const Index> chosen);

}  // namespace headrace::mesh
