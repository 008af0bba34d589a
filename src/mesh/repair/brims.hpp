#pragma once

#include <vector>

#include "mesh/rims.hpp"

namespace headrace::mesh {

/// Marks the faces of brims. A brim is a sheet that spreads out from the edge of an opening, as the
/// flange of an uncapped pipe does, or the ground that a building is stitched into.
///
/// `rims` are made from `rim`, and `areas` are those of their patches. In `rim`, the outer edges of
/// each brim are replaced by those of the opening. The result is empty if there is no brim.
std::vector<bool> peel_brims(MeshView mesh, const Rims& rims, std::span<const double> areas,
                             std::vector<OpenHalfEdge>& rim);

}  // namespace headrace::mesh
