#pragma once

#include <cstdint>
#include <vector>

#include "base/earned.hpp"
#include "base/mirror.hpp"
#include "cpu/cell_slabs.hpp"
#include "kernel/winding.hpp"
#include "mesh/index/cell_grid.hpp"

namespace headrace::cpu {

/// How many times a closed surface winds round a point.
///
/// Most points lie in cells that the surface misses, and take the cell's number. For the rest,
/// crossings are counted exactly along the short way to such a cell. Once that has been done often,
/// CellSlabs answer for most of those too.
class WindingGrid {
 public:
  /// Triangles, and a tree of them that has the kernels' width and outlives the grid.
  struct Surface {
    const kernel::TreeView* tree;
    std::span<const Point> vertices;
    std::span<const Face> faces;
  };

  /// The surfaces must be closed when taken together.
  WindingGrid(const Kernels& kernels, std::vector<Surface> surfaces, const Bounds& bounds);

  void winding_numbers(std::size_t count, Columns3 points, int* numbers) const;
  /// The same numbers for at most one block, without the slabs.
  void count_windings(std::size_t count, Columns3 points, int* numbers) const;

  const mesh::CellGrid& grid() const { return grid_; }
  /// Each point's nearest cell.
  void find_cells(std::size_t count, Columns3 points, std::uint32_t* cells) const {
    kernels_.find_cells(grid_, count, points, cells);
  }
  const std::vector<Surface>& surfaces() const { return surfaces_; }
  bool is_crossed(std::size_t cell) const { return cells_[cell] == crossed; }
  /// False if no point of the cell has a positive number.
  bool may_be_inside(std::size_t cell) const { return cells_[cell] > 0 || cells_[cell] == crossed; }
  /// Whether some cell has a number other than 0 and 1, as where shells overlap.
  bool has_overlap() const { return has_overlap_; }

  template <class Place = InPlace>
  kernel::WindingView view(Place&& place = {}) const {
    return {grid_, grid_.cell_size, place(cells_)};
  }

 private:
  static constexpr std::int8_t crossed = kernel::WindingView::crossed;

  void count_crossings(std::size_t count, const kernel::AxisSegment* segments, int* totals) const;
  /// Returns how many rows needed crossings.
  std::size_t number_block(std::size_t count, Columns3 points, const CellSlabs* slabs,
                           int* numbers) const;
  void number_row(int x, int y);

  const Kernels& kernels_;
  std::vector<Surface> surfaces_;
  mesh::CellGrid grid_;
  std::vector<std::int8_t> cells_;
  std::size_t crossed_count_ = 0;
  bool has_overlap_ = false;
  Earned<CellSlabs> slabs_;
};

}  // namespace headrace::cpu
