#include "accel/hole_cells.hpp"

#include <algorithm>
#include <cmath>

#include "base/progress.hpp"

namespace headrace::accel {

using math::to_vec3;
using math::Vec3;

HoleCells::HoleCells(const HoleCaps& caps, const CellGrid& grid, std::size_t effort)
    : grid_(grid), bits_(grid.size() / 32 + 1) {
  mark(caps, {0, 0, 0}, grid_.dims, {}, effort);
}

std::size_t HoleCells::mark(const HoleCaps& caps, const Vec3<int>& low, const Vec3<int>& high,
                            const HoleCaps::Outlook& outer, std::size_t effort) {
  constexpr double harmless = 0.5 - kernel::CapsView::margin;
  const Vec3<int> sides = high - low;
  const int axis = greatest_axis(sides);
  const double half_cell = grid_.cell_size / 2;
  const HoleCaps::Outlook outlook =
      caps.narrowed(outer, mul_add(to_vec3(low + high), half_cell, grid_.origin),
                    length(to_vec3(sides)) * half_cell, sides[axis] == 1);
  effort -= std::min(effort, outlook.effort);
  const double most_of_far = std::abs(outlook.estimate) + outlook.doubt;
  if (most_of_far + outlook.most_of_near < harmless) return effort;

  if (sides[axis] > 1 && most_of_far < harmless && effort > 2 * outlook.near.size()) {
    if (sides[axis] > 8) report_progress("indexing", static_cast<double>(low.x) / grid_.dims[0]);
    Vec3<int> first_end = high;
    Vec3<int> second_start = low;
    first_end[axis] = second_start[axis] = low[axis] + sides[axis] / 2;
    const std::size_t left = mark(caps, low, first_end, outlook, effort / 2);
    return mark(caps, second_start, high, outlook, effort / 2 + left);
  }
  for (int x = low.x; x < high.x; ++x) {
    for (int y = low.y; y < high.y; ++y) {
      for (std::size_t cell = grid_.index(x, y, low.z); cell < grid_.index(x, y, high.z); ++cell) {
        bits_[cell / 32] |= 1U << cell % 32;
      }
    }
  }
  return effort;
}

}  // namespace headrace::accel
