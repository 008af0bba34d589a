#pragma once

#include "cells/cell_mesh.hpp"
#include "headrace/array.hpp"

namespace headrace::cells {

/// The edges of the cells that are not ghosts, each once and both ways: int64 of shape (2, E),
/// sorted by the first row and then by the second. A ghost point's owner takes its place.
Array edges_of(const CellMesh& mesh);

}  // namespace headrace::cells
