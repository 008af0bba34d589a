#pragma once

#include <span>

#include "mesh/edges.hpp"

namespace headrace::mesh {

/// Gives each closed shell vertices of its own, if its faces come together in `order`.
///
/// Once welded, solids that are meshed on one grid share edges, and their shapes alone may not tell
/// whether they touch or overlap. But programs write one solid after another. A shell stays joined
/// to its copies, and to the faces that it holds all round, as those may be walls between solids.
/// Returns whether any face was given new vertices.
bool detach_listed_shells(MeshArrays& mesh, const EdgeTable& edges, std::span<const Index> order,
                          double tolerance);

}  // namespace headrace::mesh
