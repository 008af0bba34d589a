#pragma once

#include <cstdint>
#include <vector>

#include "accel/cell_grid.hpp"
#include "accel/cell_slabs.hpp"
#include "base/amortized_cache.hpp"
#include "base/progress.hpp"
#include "kernel/winding.hpp"

namespace headrace::accel {

/// How many times a closed surface winds round a point.
///
/// Most points lie in cells that the surface misses, and take the cell's number. For the rest,
/// crossings are counted exactly along the short way to such a cell. Once that has been done often,
/// CellSlabs answer for most of those too.
class WindingGrid {
 public:
  /// The BVHs' triangles must be watertight when taken together. The BVHs must have the kernels'
  /// width, and outlive the grid.
  WindingGrid(const simd::Kernels& kernels, std::vector<const kernel::WideBvhView*> surfaces,
              const Bounds& bounds);

  void winding_numbers(std::size_t count, Columns3 points, int* numbers) const;
  /// The same numbers for at most one block, without the slabs.
  void count_windings(std::size_t count, Columns3 points, int* numbers) const;

  const CellGrid& grid() const { return grid_; }
  /// Each point's nearest cell.
  void find_cells(std::size_t count, Columns3 points, std::uint32_t* cells) const {
    kernels_.find_cells(grid_, count, points, cells);
  }
  /// Calls `visit(triangle, cells)` for each triangle, with the cells that it comes near.
  template <class Visit>
  void rasterize(const Visit& visit) const {
    std::vector<std::uint32_t> near;
    for (const kernel::WideBvhView* bvh : surfaces_) {
      for (std::uint32_t i = 0; i < bvh->faces.size; ++i) {
        if (i % 16384 == 0) report_progress("indexing", static_cast<double>(i) / bvh->faces.size);
        const Triangle triangle = bvh->triangle(i);
        grid_.find_cells(triangle, near);
        visit(triangle, near);
      }
    }
  }
  bool is_crossed(std::size_t cell) const { return cells_[cell] == crossed; }
  /// False if no point of the cell has a positive number.
  bool may_be_inside(std::size_t cell) const { return cells_[cell] > 0 || cells_[cell] == crossed; }

  kernel::WindingView view() const { return {grid_, grid_.cell_size, math::span_of(cells_)}; }

 private:
  static constexpr std::int8_t crossed = kernel::WindingView::crossed;

  void count_crossings(std::size_t count, const kernel::AxisSegment* segments, int* totals) const;
  /// Returns how many rows needed crossings.
  std::size_t number_block(std::size_t count, Columns3 points, const CellSlabs* slabs,
                           int* numbers) const;
  void number_row(int x, int y);

  const Kernels& kernels_;
  std::vector<const kernel::WideBvhView*> surfaces_;
  CellGrid grid_;
  std::vector<std::int8_t> cells_;
  std::size_t crossed_count_ = 0;
  AmortizedCache<CellSlabs> slabs_;
};

}  // namespace headrace::accel
