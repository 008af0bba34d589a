#pragma once

#include <span>
#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// Whether two faces cross or touch along more than the tolerance, other than at an edge that they
/// share.
bool faces_meet(MeshView mesh, Index first, Index second, double tolerance);

/// Whether any two of a shell's faces meet. A sound shell is searched only along a few curves.
bool meets_itself(MeshView mesh, std::span<const Index> shell, double tolerance);

/// Some faces of a shell, in order, from which every place where it meets or buries itself can be
/// reached over faces that do. There are none unless it meets itself.
std::vector<Index> seeds_of_contact(MeshView mesh, std::span<const Index> shell, double tolerance);

}  // namespace headrace::mesh
