#pragma once

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// Whether the mesh is closed, or nearly so, and wound inward on the whole. No repaired mesh is.
bool is_inside_out(const Mesh& mesh);

}  // namespace headrace::mesh
