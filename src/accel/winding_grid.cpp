#include "accel/winding_grid.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "simd/columns.hpp"

namespace headrace::accel {
namespace {

using math::Vec3d;

/// Enough cells that few points need crossings, and few enough to cost less than the BVH does.
double cell_count_for(std::size_t triangles) {
  return std::clamp(96.0 * static_cast<double>(triangles), 0x1p16, 0x1p22);
}

}  // namespace

WindingGrid::WindingGrid(const Kernels& kernels, std::vector<const kernel::WideBvhView*> surfaces,
                         const Bounds& bounds)
    : kernels_(kernels),
      surfaces_(std::move(surfaces)),
      grid_(bounds, cell_count_for(surfaces_[0]->faces.size)),
      cells_(grid_.size()) {
  rasterize([cells = cells_.data()](const Triangle&, const std::vector<std::uint32_t>& near) {
    for (const std::uint32_t cell : near) cells[cell] = crossed;
  });
  // The outermost cells are outside, and keep their 0.
  for (int x = 1; x + 1 < grid_.dims[0]; ++x) {
    for (int y = 1; y + 1 < grid_.dims[1]; ++y) number_row(x, y);
  }
  crossed_count_ = std::ranges::count(cells_, crossed);
}

void WindingGrid::count_crossings(std::size_t count, const kernel::AxisSegment* segments,
                                  int* totals) const {
  for (const auto* bvh : surfaces_) kernels_.count_crossings(*bvh, count, segments, totals);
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
      count_crossings(1, &back, &number);
    }
    // A number too large for a cell leaves the run to be counted point by point.
    const bool fits = number > crossed && number <= 127;
    std::fill(run, run_end, fits ? static_cast<std::int8_t>(number) : crossed);
    if (fits) gap = run_end;
  }
}

std::size_t WindingGrid::number_block(std::size_t count, Columns3 points, const CellSlabs* slabs,
                                      int* numbers) const {
  std::array<std::uint32_t, simd::block_size> cells;
  find_cells(count, points, cells.data());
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
  count_crossings(unsure_count, segments.data(), totals.data());
  for (std::size_t i = 0; i < unsure_count; ++i) numbers[unsure[i]] = totals[i];
  return unsure_count;
}

void WindingGrid::count_windings(std::size_t count, Columns3 points, int* numbers) const {
  number_block(count, points, nullptr, numbers);
}

void WindingGrid::winding_numbers(std::size_t count, Columns3 points, int* numbers) const {
  for (std::size_t first = 0; first < count; first += simd::block_size) {
    const CellSlabs* const slabs = slabs_.get();
    const std::size_t counted = number_block(std::min(simd::block_size, count - first),
                                             simd::from_row(points, first), slabs, numbers + first);
    if (slabs != nullptr) continue;
    // Building the slabs costs about as much as counting crossings for this many points.
    const std::size_t price = 4 * crossed_count_ + surfaces_[0]->faces.size / 4;
    slabs_.pay_toward(counted, price, CellSlabs::bytes_for(grid_.size(), crossed_count_),
                      [&](const BudgetLease&) { return CellSlabs(*this); });
  }
}

}  // namespace headrace::accel
