#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mesh/draft.hpp"

namespace headrace::mesh {

/// Cuts polygons with the same corners into the same triangles, so that they show as copies.
/// Returns whether there were any.
bool cut_copies_alike(MeshArrays& mesh, std::span<const PolygonFaces> polygons);

struct DroppedCopies {
  /// Second and later listings of a face.
  std::size_t duplicates = 0;
  /// Both sides of the walls where solids touch.
  std::size_t buried = 0;
  /// Marks the vertices of faces that were listed both ways round, among others that were not.
  /// A whole shell of them is a cavity together with the solid that fills it. May be empty.
  std::vector<bool> two_sided{};
};

/// Keeps one of the faces that have the same three vertices. If two solids share the face, one copy
/// would leave edges with three faces, so none is kept where they touch, and two if they overlap.
DroppedCopies drop_copies(MeshArrays& mesh);

}  // namespace headrace::mesh
