#pragma once

#include <string_view>
#include <vector>

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// Throws InvalidInput, starting with `source`, unless the arrays make a mesh within the limits.
/// A vertex that no face uses may be anything.
void check_arrays(const MeshArrays& mesh, std::string_view source);

/// Keeps the order of the used vertices.
void drop_unused_vertices(MeshArrays& mesh);

/// Makes the faces use vertex `numbers[v]` in place of each `v`.
void renumber_vertices(MeshArrays& mesh, std::span<const std::uint32_t> numbers);

/// Fills in `source_faces` if it is empty, as must be done before any face changes its place.
void number_faces(MeshArrays& mesh);

/// Removes the faces that `drop` marks, and returns their number.
std::size_t drop_faces(MeshArrays& mesh, const std::vector<bool>& drop);

/// Adds a copy of a face with its labels, and returns its number. The faces must be numbered.
std::uint32_t append_copy(MeshArrays& mesh, std::uint32_t face);

/// Gives each group of faces its own copies of the vertices that it uses, after the others. Groups
/// are as for `for_each_group`.
void detach(MeshArrays& mesh, std::span<const std::uint32_t> group_of_face);

/// Makes names valid UTF-8, joins parts of one name, and drops those without faces. Faces of a
/// part without a name go to "default", unless no part has one.
void tidy_parts(MeshArrays& mesh);

}  // namespace headrace::mesh
