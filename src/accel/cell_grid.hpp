#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "headrace/bounds.hpp"
#include "kernel/lattice.hpp"
#include "math/triangle.hpp"

namespace headrace::accel {

using math::Triangle;

/// Cubic cells that cover a box, with a spare layer all round.
struct CellGrid : kernel::Lattice {
  static constexpr int most_cells_per_axis = 1024;

  /// About `cell_count` cells on `bounds`, which must have some extent.
  CellGrid(const Bounds& bounds, double cell_count);

  std::size_t size() const { return stride[0] * dims[0]; }
  std::size_t index(int x, int y, int z) const { return x * stride[0] + y * stride[1] + z; }
  /// In units of cells.
  math::Vec3d centre_of(std::uint32_t cell) const {
    const std::uint32_t row = cell / dims.z;
    return math::to_vec3(std::array{row / dims.y, row % dims.y, cell % dims.z}) +
           math::Vec3d{0.5, 0.5, 0.5};
  }

  /// Sets `cells` to those that the triangle comes near, and a few beside them.
  void find_cells(const Triangle& triangle, std::vector<std::uint32_t>& cells) const;
  /// Sets all the bits of `mark` in the bytes of such cells, which is quicker for a small triangle.
  /// `scratch` may hold anything.
  void mark_cells(const Triangle& triangle, std::uint8_t mark, std::uint8_t* bytes,
                  std::vector<std::uint32_t>& scratch) const;

  double cell_size = 0;
  std::array<std::size_t, 3> stride{};
};

}  // namespace headrace::accel
