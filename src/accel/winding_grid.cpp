#include "accel/winding_grid.hpp"

#include <algorithm>
#include <array>

#include "accel/cell_slabs.hpp"
#include "simd/columns.hpp"

namespace headrace::accel {

using math::Vec3d;

WindingGrid::WindingGrid(const ClosedSurface& surface, const CellGrid& cells)
    : surface_(surface), grid_(cells), cells_(grid_.size()) {
  std::vector<std::uint32_t> scratch;
  surface.for_each_triangle(
      [&, bytes = reinterpret_cast<std::uint8_t*>(cells_.data())](const Triangle& t) {
        grid_.mark_cells(t, static_cast<std::uint8_t>(crossed), bytes, scratch);
      });
  // The outermost cells are outside, and keep their 0.
  for (int x = 1; x + 1 < grid_.dims[0]; ++x) {
    for (int y = 1; y + 1 < grid_.dims[1]; ++y) number_row(x, y);
  }
  crossed_count_ = std::ranges::count(cells_, crossed);
}

/// Each run of clear cells takes its number from a clear neighbour in an earlier row, or else by
/// counting crossings back to the run before it.
void WindingGrid::number_row(int x, int y) {
  std::int8_t* const row = &cells_[grid_.index(x, y, 0)];
  std::int8_t* const row_end = row + grid_.dims[2];
  const auto is_clear = [](std::int8_t cell) { return cell != crossed; };

  for (std::int8_t* gap = std::find(row, row_end, crossed); gap != row_end;) {
    std::int8_t* const run = std::find_if(gap, row_end, is_clear);
    std::int8_t* const run_end = std::find(run, row_end, crossed);
    if (run_end == row_end) return;

    int number = int{crossed};
    for (const std::size_t stride : {grid_.stride[0], grid_.stride[1]}) {
      const std::int8_t* neighbour = std::find_if(run - stride, run_end - stride, is_clear);
      if (neighbour != run_end - stride) number = int{*neighbour};
    }
    if (number == crossed) {
      const Vec3d position{x + 0.5, y + 0.5, static_cast<double>(run - row) + 0.5};
      const kernel::AxisSegment back{mul_add(position, grid_.cell_size, grid_.origin),
                                     static_cast<double>(gap - 1 - run) * grid_.cell_size, 2};
      number = int{gap[-1]};
      surface_.count_crossings(1, &back, &number);
    }
    // A number too large for a cell leaves the run to be counted point by point.
    const bool fits = number > crossed && number <= 127;
    std::fill(run, run_end, fits ? static_cast<std::int8_t>(number) : crossed);
    if (fits) gap = run_end;
  }
}

std::size_t WindingGrid::find_numbers(std::size_t count, Columns3 points, const CellSlabs* slabs,
                                      int* numbers) const {
  std::array<std::uint32_t, simd::block_size> cells;
  surface_.kernels.find_cells(grid_, count, points, cells.data());
  std::array<std::uint32_t, simd::block_size> unsure;
  std::size_t unsure_count = 0;
  const std::int8_t* const known = cells_.data();
  for (std::size_t row = 0; row < count; ++row) {
    const int number = numbers[row] = int{known[cells[row]]};
    unsure[unsure_count] = static_cast<std::uint32_t>(row);
    unsure_count += static_cast<std::size_t>(number == crossed);
  }
  if (slabs != nullptr) {
    unsure_count = slabs->look_up(points, cells.data(), unsure.data(), unsure_count, numbers);
  }

  std::array<kernel::AxisSegment, simd::block_size> segments;
  std::array<int, simd::block_size> totals;
  const kernel::WindingView grid = view();
  for (std::size_t i = 0; i < unsure_count; ++i) {
    const auto way = grid.way_out(simd::row_of(points, unsure[i]));
    segments[i] = way.segment;
    totals[i] = way.number_at_end;
  }
  surface_.count_crossings(unsure_count, segments.data(), totals.data());
  for (std::size_t i = 0; i < unsure_count; ++i) numbers[unsure[i]] = totals[i];
  return unsure_count;
}

}  // namespace headrace::accel
