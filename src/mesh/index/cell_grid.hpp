#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "headrace/bounds.hpp"
#include "mesh/index/triangles.hpp"

namespace headrace::mesh {

/// Cubic cells that cover a box, with a spare layer all round. z runs fastest.
struct CellGrid {
  static constexpr int most_cells_per_axis = 1024;

  /// About `cell_count` cells on `bounds`, which must have some extent.
  CellGrid(const Bounds& bounds, double cell_count);

  std::size_t size() const { return stride[0] * dims[0]; }
  std::size_t index(int x, int y, int z) const { return x * stride[0] + y * stride[1] + z; }
  /// In units of cells.
  kernel::Vec3d position_of(const kernel::Vec3d& point) const {
    return (point - origin) * cells_per_unit;
  }

  std::size_t nearest_cell(const kernel::Vec3d& point) const {
    const kernel::Vec3d last = kernel::to_vec3(dims) - kernel::Vec3d{1, 1, 1};
    const auto cell = kernel::to_vec3<int>(min(last, max(kernel::Vec3d{}, position_of(point))));
    return index(cell.x, cell.y, cell.z);
  }

  /// Sets `cells` to those that the triangle comes near, and a few beside them. Some may repeat.
  void find_cells(const Triangle& triangle, std::vector<std::uint32_t>& cells) const;

  kernel::Vec3d origin{};
  double cell_size = 0;
  double cells_per_unit = 0;
  std::array<int, 3> dims{};
  std::array<std::size_t, 3> stride{};
};

}  // namespace headrace::mesh
