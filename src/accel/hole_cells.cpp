#include "accel/hole_cells.hpp"

#include <algorithm>
#include <cmath>

#include "base/progress.hpp"

namespace headrace::accel {

using math::to_vec3;
using math::Vec3;

HoleCells::HoleCells(const HoleCaps& caps, const CellGrid& grid)
    : caps_(caps), grid_(grid), marked_(mark()) {}

SparseCells HoleCells::mark() {
  mark_box({0, 0, 0}, grid_.dims, {});
  std::ranges::sort(records_, {}, &Record::cell);
  auto next = records_.begin();
  return {grid_.size(), [&](std::size_t cell) {
            const bool is_next = next != records_.end() && next->cell == cell;
            if (is_next) ++next;
            return is_next;
          }};
}

void HoleCells::mark_box(const Vec3<int>& low, const Vec3<int>& high,
                         const HoleCaps::Outlook& outer) {
  constexpr std::size_t most_near = 48;
  const Vec3<int> sides = high - low;
  const int axis = greatest_axis(sides);
  const double half_cell = grid_.cell_size / 2;
  const HoleCaps::Outlook outlook =
      caps_.narrowed(outer, mul_add(to_vec3(low + high), half_cell, grid_.origin),
                     length(to_vec3(sides)) * half_cell, sides[axis] == 1);
  if (std::abs(outlook.estimate) + outlook.doubt + outlook.most_of_near < 0.5) return;

  // Among many caps, smaller boxes would take long and save little.
  const bool is_crowded = outlook.near.size() > most_near || outlook.doubt >= 0.5;
  if (sides[axis] > (is_crowded ? 4 : 1)) {
    if (sides[axis] > 8) report_progress("indexing", static_cast<double>(low.x) / grid_.dims[0]);
    Vec3<int> first_end = high;
    Vec3<int> second_start = low;
    first_end[axis] = second_start[axis] = low[axis] + sides[axis] / 2;
    mark_box(low, first_end, outlook);
    mark_box(second_start, high, outlook);
    return;
  }

  Record record{0, static_cast<std::uint32_t>(near_.size()), 0, 0, HUGE_VALF};
  if (!is_crowded) {
    record.count = outlook.near.size();
    record.estimate = static_cast<float>(outlook.estimate);
    record.doubt = static_cast<float>(outlook.doubt + 1e-6);
    near_.insert(near_.end(), outlook.near.begin(), outlook.near.end());
  }
  for (int x = low.x; x < high.x; ++x) {
    for (int y = low.y; y < high.y; ++y) {
      for (int z = low.z; z < high.z; ++z) {
        record.cell = grid_.index(x, y, z);
        records_.push_back(record);
      }
    }
  }
}

}  // namespace headrace::accel
