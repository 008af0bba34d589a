#pragma once

#include <vector>

#include "mesh/rims.hpp"

namespace headrace::mesh {

/// Tells sheets from the surfaces of solids, and returns for each face whether it is a sheet's.
///
/// `rim` has the open edges of `patches`, each of which must be wound consistently. Patches that
/// make one solid's surface are joined, with the turns that wind them alike. A patch that has no
/// edge in `rim` is no sheet. Of a solid's patch, only a brim is, and `rim` then passes within it.
std::vector<bool> sort_open_patches(MeshView mesh, std::vector<OpenHalfEdge>& rim,
                                    ParityForest& patches);

}  // namespace headrace::mesh
