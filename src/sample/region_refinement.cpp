#include "sample/region_refinement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "shape/field.hpp"

namespace headrace::sample {
namespace {

using cpu::Region;
using kernel::Vec3d;
using shape::Box;

std::uint32_t cell_of(const Vec3d& position) {
  const auto whole = kernel::to_vec3<std::uint32_t>(position);
  return Region::cell_at(whole.x, whole.y, whole.z);
}

/// Halves the cells across their longest side that the lattice has room for.
bool split(Region& region) {
  Box used;
  for (const std::uint32_t cell : region.cells) {
    used = used | Box{Region::position_of(cell), Region::position_of(cell)};
  }
  int axis = -1;
  for (int other = 0; other < 3; ++other) {
    const bool has_room = 2 * (used.sides()[other] + 1) <= 1 << Region::bits_per_axis;
    if (has_room && region.cell_size[other] > (axis < 0 ? 0 : region.cell_size[axis])) axis = other;
  }
  if (axis < 0) return false;

  std::vector<std::uint32_t> halves;
  halves.reserve(2 * region.cells.size());
  for (const std::uint32_t cell : region.cells) {
    Vec3d position = Region::position_of(cell) - used.low;
    position[axis] *= 2;
    halves.push_back(cell_of(position));
    position[axis] += 1;
    halves.push_back(cell_of(position));
  }
  region.origin = region.corner_at(used.low);
  region.cell_size[axis] /= 2;
  region.cells = std::move(halves);
  return true;
}

}  // namespace

bool refine(Region& region, const shape::Body& body, double sign, const Criteria& criteria) {
  if (!body.has_steady_field() && !criteria.is_set()) return false;
  if (!split(region)) return false;

  const double radius = length(region.cell_size) / 2 + body.tolerance();
  const auto box_of = [&](std::size_t i) {
    const Vec3d low = region.corner_at(Region::position_of(region.cells[i]));
    return Box{low, low + region.cell_size};
  };
  std::vector<char> is_kept(region.cells.size());
  parallel_ranges(
      "planning", is_kept.size(), cpu::block_size, [&](std::size_t begin, std::size_t end) {
        cpu::Scratch scratch;
        const shape::Rows rows = body.space().scenarios(0, end - begin, scratch);
        for (std::size_t i = begin; i < end; ++i)
          cpu::set_row(rows.points, i - begin, box_of(i).centre());
        double* const value = scratch.column(rows.count);
        if (body.has_steady_field()) evaluate_field(body, rows, {}, {value});
        for (std::size_t i = begin; i < end; ++i) {
          expr::Interval sdf{-HUGE_VAL, HUGE_VAL};
          if (body.has_steady_field()) sdf = {value[i - begin] - radius, value[i - begin] + radius};
          is_kept[i] = static_cast<char>((sign > 0 ? sdf.high > 0 : sdf.low < 0) &&
                                         criteria.may_hold(box_of(i), Box::everything(), sdf));
        }
      });
  std::size_t count = 0;
  for (std::size_t i = 0; i < is_kept.size(); ++i) {
    if (is_kept[i] != 0) region.cells[count++] = region.cells[i];
  }
  region.cells.resize(count);
  return true;
}

}  // namespace headrace::sample
