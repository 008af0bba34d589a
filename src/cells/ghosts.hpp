#pragma once

#include <cstdint>
#include <vector>

#include "cells/cell_mesh.hpp"

namespace headrace::cells {

struct GhostPoint {
  std::uint32_t point;
  /// The first point at the same place that is no ghost, or the ghost itself if there is none.
  std::uint32_t owner;
};

/// The points that are flagged as another piece's, or as hidden, in order.
std::vector<GhostPoint> ghost_points(const CellMesh& mesh);

}  // namespace headrace::cells
