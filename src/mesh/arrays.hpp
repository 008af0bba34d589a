#pragma once

#include <string_view>

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// Throws InvalidInput, starting with `source`, unless the arrays make a mesh within the limits.
void check_arrays(const MeshArrays& mesh, std::string_view source);

/// Keeps the order of the others.
void drop_unused_vertices(MeshArrays& mesh);

/// Makes names valid UTF-8, joins parts of one name, and drops those without faces. Faces of a
/// part without a name go to "default", unless no part has one.
void tidy_parts(MeshArrays& mesh);

}  // namespace headrace::mesh
