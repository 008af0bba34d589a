#pragma once

#include <cstddef>
#include <vector>

#include "mesh/repair/survey.hpp"

// Both repairs touch only open edges, so what is closed already keeps its finest features.

namespace headrace::mesh {

/// Welds each cluster of vertices on open edges into one, and returns how many vertices went.
/// `gently` keeps each vertex from moving more than a quarter of its shortest open edge.
std::size_t weld_near_vertices(MeshArrays& mesh, const std::vector<OpenHalfEdge>& open,
                               double tolerance, bool gently);

/// Splits open edges at the open vertices that lie on them, where that joins faces. Returns the
/// number of splits, each of which adds a face. A vertex within `margin` of an edge's end is taken
/// for a stray copy of that end.
std::size_t stitch_t_junctions(MeshArrays& mesh, const std::vector<OpenHalfEdge>& open,
                               double tolerance, double margin);

}  // namespace headrace::mesh
