#pragma once

#include <span>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// Whether two faces cross or touch along more than the tolerance, other than at an edge that they
/// share.
bool faces_meet(MeshView mesh, Index first, Index second, double tolerance);

/// Whether any two of a shell's faces meet. A sound shell is searched only along a few curves.
bool meets_itself(MeshView mesh, std::span<const Index> shell, double tolerance);

}  // namespace headrace::mesh
