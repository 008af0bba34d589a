#pragma once

#include <cstdint>
#include <vector>

#include "accel/cell_grid.hpp"
#include "accel/closed_surface.hpp"
#include "base/memory.hpp"
#include "kernel/winding.hpp"

namespace headrace::accel {

using simd::Columns3;
using simd::Kernels;

class CellSlabs;

/// A closed surface's winding number in each cell that it misses. A point in any other cell counts
/// crossings on its way to such a cell.
class WindingGrid {
 public:
  /// The surface must outlive the grid, and the cells must cover its box.
  WindingGrid(const ClosedSurface& surface, const CellGrid& cells);

  /// For at most one block. `slabs` may be null. Returns how many points needed crossings.
  std::size_t find_numbers(std::size_t count, Columns3 points, const CellSlabs* slabs,
                           int* numbers) const;

  const CellGrid& grid() const { return grid_; }
  const ClosedSurface& surface() const { return surface_; }
  bool is_crossed(std::size_t cell) const { return cells_[cell] == crossed; }
  std::size_t crossed_count() const { return crossed_count_; }
  /// Whether the winding number is 0 all over the cell.
  bool is_empty(std::size_t cell) const { return cells_[cell] == 0; }

  kernel::WindingView view() const {
    return {grid_, grid_.cell_size, surface_.box, math::span_of(cells_)};
  }
  std::size_t bytes() const { return bytes_of(cells_); }

 private:
  static constexpr std::int8_t crossed = kernel::WindingView::crossed;

  void number_row(int x, int y);

  const ClosedSurface& surface_;
  CellGrid grid_;
  std::vector<std::int8_t> cells_;
  std::size_t crossed_count_ = 0;
};

}  // namespace headrace::accel
