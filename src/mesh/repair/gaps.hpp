#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mesh/repair/survey.hpp"

// Both repairs touch only the rim, so what is closed already keeps its finest features.

namespace headrace::mesh {

/// The widest gap that rounding explains, times `widening`, but at most 1e-4 of the diagonal.
double gap_tolerance(std::span<const Point> vertices, double widening = 1);

/// Points faces at one vertex of each cluster on the rim, and returns how many others they used.
/// `gently` keeps each vertex from moving more than a part of its shortest rim side.
std::size_t weld_near_vertices(MeshArrays& mesh, const std::vector<RimSide>& rim, double tolerance,
                               bool gently);

/// Splits rim sides at the rim vertices that lie on them, where that joins faces. Returns the
/// number of splits, each of which adds a face. A vertex within `margin` of a side's end is taken
/// for a stray copy of that end.
std::size_t stitch_t_junctions(MeshArrays& mesh, const std::vector<RimSide>& rim, double tolerance,
                               double margin);

}  // namespace headrace::mesh
