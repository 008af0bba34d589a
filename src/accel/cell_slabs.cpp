#include "accel/cell_slabs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/progress.hpp"
#include "simd/columns.hpp"

namespace headrace::accel {
namespace {

using math::to_vec3;
using math::Vec3d;

constexpr double never = 127;  // No point of a cell is this high or low.
constexpr double height_margin = 0.05;

std::pair<double, double> heights_of(const Triangle& t, const Vec3d& direction) {
  return std::minmax({dot(t[0], direction), dot(t[1], direction), dot(t[2], direction)});
}

/// Bounds the heights of the triangle's piece within the unit cube around the origin.
std::pair<double, double> heights_in_cell(const Triangle& t, const Vec3d& own_normal,
                                          const Vec3d& direction) {
  // The part of the direction that is along the triangle's normal gives one height all over it.
  const Vec3d along = own_normal * dot(direction, own_normal);
  const Vec3d across = direction - along;
  const double sway = (std::abs(across.x) + std::abs(across.y) + std::abs(across.z)) / 2;
  const auto [plane_low, plane_high] = heights_of(t, along);
  const auto [low, high] = heights_of(t, direction);
  return {std::max(low, plane_low - sway) - height_margin,
          std::min(high, plane_high + sway) + height_margin};
}

}  // namespace

CellSlabs::CellSlabs(const WindingGrid& grid)
    : grid_(grid),
      crossed_(grid.grid().size(), [&](std::size_t cell) { return grid.is_crossed(cell); }),
      slabs_(crossed_.size()) {
  choose_normals();
  fit_planes();
  number_sides();
}

/// Calls `visit(triangle, normal, cell)`, in units of cells, for each cell near each triangle.
template <class Visit>
void CellSlabs::for_crossings(const Visit& visit) {
  std::vector<std::uint32_t> near;
  grid_.surface().for_each_triangle([&](const Triangle& triangle) {
    grid_.grid().find_cells(triangle, near);
    std::erase_if(near, [&](std::uint32_t cell) { return !grid_.is_crossed(cell); });
    const Triangle t = triangle.map([&](const Vec3d& p) { return grid_.grid().position_of(p); });
    const Vec3d normal = normalized(t.vector_area(), {});
    for (const std::uint32_t cell : near) visit(t, normal, cell);
  });
}

void CellSlabs::choose_normals() {
  std::vector<math::Vec3f> sums(slabs_.size());
  for_crossings([&](const Triangle&, const Vec3d& exact, std::size_t cell) {
    math::Vec3f& sum = sums[crossed_.number_of(cell)];
    const auto normal = to_vec3<float>(exact);
    // The two sides of a thin wall should not cancel.
    sum = mul_add(normal, std::copysign(1.0F, dot(normal, sum)), sum);
  });
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const Vec3d normal = normalized(to_vec3(sums[i]), {0, 0, 1}) * 127.0;
    for (int axis = 0; axis < 3; ++axis) {
      slabs_[i].normal[axis] = static_cast<std::int8_t>(std::lround(normal[axis]));
    }
  }
}

void CellSlabs::fit_planes() {
  for_crossings([&](const Triangle& t, const Vec3d& normal, std::size_t cell) {
    Slab& slab = slabs_[crossed_.number_of(cell)];
    const Vec3d centre = grid_.grid().centre_of(cell);
    const auto [low, high] = heights_in_cell({t[0] - centre, t[1] - centre, t[2] - centre}, normal,
                                             to_vec3(slab.normal));
    if (low > high) return;
    slab.bottom =
        static_cast<std::int8_t>(std::clamp<double>(std::floor(low), -never, slab.bottom));
    slab.top = static_cast<std::int8_t>(std::clamp<double>(std::ceil(high), slab.top, never));
  });
}

/// Each side takes the number of the cell's corner that is farthest into it.
void CellSlabs::number_sides() {
  const CellGrid& grid = grid_.grid();
  simd::Columns corners(3, simd::block_size);
  std::vector<std::size_t> cells;
  const auto number_some = [&] {
    std::array<int, simd::block_size> numbers{};
    grid_.find_numbers(2 * cells.size(), corners.triple(0), nullptr, numbers.data());
    for (std::size_t i = 0; i < 2 * cells.size(); ++i) {
      Slab& slab = slabs_[crossed_.number_of(cells[i / 2])];
      const Vec3d corner = simd::row_of(corners.triple(0), i);
      const double height = height_of(corner, slab);
      const bool serves = std::abs(numbers[i]) <= 127 && grid.cell_number(corner) == cells[i / 2];
      slab.below_and_above[i % 2] = static_cast<std::int8_t>(numbers[i]);
      if (i % 2 == 0 && !(serves && height < slab.bottom)) slab.bottom = -127;
      if (i % 2 == 1 && !(serves && height > slab.top)) slab.top = 127;
    }
    cells.clear();
  };
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    if (!crossed_.contains(cell)) continue;
    const auto& normal = slabs_[crossed_.number_of(cell)].normal;
    const auto step = [&](int axis) { return normal[axis] < 0 ? -0.499 : 0.499; };
    for (const std::size_t side : {0, 1}) {
      const Vec3d position =
          mul_add({step(0), step(1), step(2)}, side == 0 ? -1.0 : 1.0, grid.centre_of(cell));
      simd::set_row(corners.triple(0), 2 * cells.size() + side,
                    mul_add(position, grid.cell_size, grid.origin));
    }
    cells.push_back(cell);
    if (2 * cells.size() < simd::block_size) continue;
    report_progress("indexing", static_cast<double>(cell) / grid.size());
    number_some();
  }
  number_some();
}

double CellSlabs::height_of(const Vec3d& point, const Slab& slab) const {
  const Vec3d position = grid_.grid().position_of(point);
  const Vec3d centre = to_vec3(to_vec3<int>(position)) + Vec3d{0.5, 0.5, 0.5};
  return dot(position - centre, to_vec3(slab.normal));
}

std::size_t CellSlabs::look_up(Columns3 points, const std::uint32_t* cells, std::uint32_t* rows,
                               std::size_t count, int* numbers) const {
  std::size_t left = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t row = rows[left] = rows[i];
    const Slab& slab = slabs_[crossed_.number_of(cells[row])];
    const double height = height_of(simd::row_of(points, row), slab);
    const bool is_above = height > slab.top;
    numbers[row] = int{slab.below_and_above[static_cast<std::size_t>(is_above)]};
    left += static_cast<std::size_t>(!is_above & (height >= slab.bottom));
  }
  return left;
}

}  // namespace headrace::accel
