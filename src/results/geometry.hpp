#pragma once

#include <cstdint>
#include <vector>

#include "base/memory.hpp"
#include "cells/cell_mesh.hpp"
#include "headrace/results.hpp"

namespace headrace::results {

/// Which cells or points are rows, and where they are.
struct RowGeometry {
  /// x, y, z and area, and on a surface the normal's components. Each has the shape (N, 1).
  std::vector<Array> columns{};
  /// For each cell or point, whether it is a row.
  Buffer<bool> is_row{};
  std::int64_t count = 0;

  /// Drops the tuples that are not rows, in place.
  Array rows_of(const Array& all) const;
};

/// Cells are rows if they have the mesh's highest dimension, and are not ghosts. Points are unless
/// they are ghosts, or only cells that are not rows use them. Throws InvalidInput for a row that is
/// not finite.
RowGeometry row_geometry(const cells::CellMesh& mesh, At at, DType dtype);

}  // namespace headrace::results
