#pragma once

#include <cstddef>
#include <vector>

#include "mesh/repair/survey.hpp"

// Both repairs touch only the rim, so what is closed already keeps its finest features.

namespace headrace::mesh {

/// The widest gap that rounding explains.
double gap_tolerance(const MeshArrays& mesh);

/// Points faces at one vertex of each cluster on the rim, and returns how many others they used.
/// `gently` keeps each vertex from moving more than a part of its shortest rim side.
std::size_t weld_near_vertices(MeshArrays& mesh, const std::vector<RimSide>& rim, double tolerance,
                               bool gently);

/// Splits rim sides at the rim vertices that lie on them, where that joins faces. Returns the
/// number of splits, each of which adds a face.
std::size_t stitch_t_junctions(MeshArrays& mesh, const std::vector<RimSide>& rim, double tolerance);

}  // namespace headrace::mesh
