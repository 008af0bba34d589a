#pragma once

#include "base/function_ref.hpp"
#include "cells/points.hpp"
#include "cells/run.hpp"

namespace headrace::cells {

/// Visits a mesh's surface as 2-D cells, in the order in which their cells are stored: the faces of
/// solids that no other solid shares, looking outward, and the mesh's own 2-D cells. Ghost cells
/// are left out.
///
/// Faces are matched by where their nodes are, so pieces join though their points are not merged. A
/// 2-D cell that is a face of a solid of its own part only labels that face, and is left out. One
/// of another part, such as a named patch, takes the face's place.
void for_each_surface_cell(
    const CellMesh& mesh, const Points& points,
    FunctionRef<void(const Run& run, std::size_t i, const Cell& face)> visit);

}  // namespace headrace::cells
