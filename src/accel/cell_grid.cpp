#include "accel/cell_grid.hpp"

#include <algorithm>
#include <cmath>

namespace headrace::accel {
namespace {

using math::Vec3d;

/// In cells. Far more than rounding, so a cell that is left unmarked is clear of the surface.
constexpr double margin = 1e-3;

int first_cell(double position) { return static_cast<int>(position - margin); }
int last_cell(double position) { return static_cast<int>(position + margin); }

/// The extent of the triangle's piece between two planes across `axis`.
math::Aabb extent_between(const Triangle& triangle, int axis, double from, double to) {
  math::Aabb extent;
  for (int i = 0; i < 3; ++i) {
    const Vec3d& a = triangle[i];
    const Vec3d& b = triangle[(i + 1) % 3];
    if (a[axis] >= from && a[axis] <= to) extent.add(a);
    for (const double plane : {from, to}) {
      if ((a[axis] < plane) != (b[axis] < plane)) {
        extent.add(mul_add(b - a, (plane - a[axis]) / (b[axis] - a[axis]), a));
      }
    }
  }
  return extent;
}

}  // namespace

CellGrid::CellGrid(const Bounds& bounds, double cell_count) {
  const Vec3d sides = math::to_vec3(bounds.high) - math::to_vec3(bounds.low);
  const auto cells_along = [&](int axis) { return static_cast<int>(sides[axis] / cell_size) + 4; };
  cell_size = std::max({sides.x, sides.y, sides.z}) / (most_cells_per_axis - 5);
  while (1.0 * cells_along(0) * cells_along(1) * cells_along(2) > cell_count) cell_size *= 1.03;

  cells_per_unit = 1 / cell_size;
  for (int axis = 0; axis < 3; ++axis) {
    dims[axis] = cells_along(axis);
    origin[axis] = bounds.low[axis] - (dims[axis] * cell_size - sides[axis]) / 2;
  }
  stride = {static_cast<std::size_t>(dims[1]) * dims[2], static_cast<std::size_t>(dims[2]), 1};
}

void CellGrid::find_cells(const Triangle& triangle, std::vector<std::uint32_t>& cells) const {
  cells.clear();
  const Triangle t = triangle.map([&](const Vec3d& corner) { return position_of(corner); });
  const Vec3d low = t.bounds().low;
  const Vec3d high = t.bounds().high;

  // Scan rows and columns across the normal's longest axis, w. Over one column the plane rises by
  // two cells at most. A sliver's normal is inexact, so its plane is taken as a slab.
  const Vec3d normal = t.vector_area();
  const int w = greatest_axis(max(normal, -normal));
  const int u = (w + 1) % 3;
  const int v = (w + 2) % 3;
  const double slope_u = normal[w] == 0 ? 0 : -normal[u] / normal[w];
  const double slope_v = normal[w] == 0 ? 0 : -normal[v] / normal[w];
  const auto intercept = [&](const Vec3d& p) { return p[w] - slope_u * p[u] - slope_v * p[v]; };
  const auto [bottom, top] = std::minmax({intercept(t[0]), intercept(t[1]), intercept(t[2])});
  const double rise = (std::abs(slope_u) + std::abs(slope_v)) * (0.5 + margin);

  for (int row = first_cell(low[u]); row <= last_cell(high[u]); ++row) {
    const math::Aabb strip = extent_between(t, u, row - 2 * margin, row + 1 + 2 * margin);
    for (int column = first_cell(strip.low[v]); column <= last_cell(strip.high[v]); ++column) {
      const double level = slope_u * (row + 0.5) + slope_v * (column + 0.5);
      const int first = first_cell(std::max(strip.low[w], level + bottom - rise));
      const int last = last_cell(std::min(strip.high[w], level + top + rise));
      for (int layer = first; layer <= last; ++layer) {
        cells.push_back(row * stride[u] + column * stride[v] + layer * stride[w]);
      }
    }
  }
}

void CellGrid::mark_cells(const Triangle& triangle, std::uint8_t mark, std::uint8_t* bytes,
                          std::vector<std::uint32_t>& scratch) const {
  const Triangle t = triangle.map([&](const Vec3d& corner) { return position_of(corner); });
  const auto [low, high] = t.bounds();
  const math::Vec3<int> first{first_cell(low.x), first_cell(low.y), first_cell(low.z)};
  const math::Vec3<int> more =
      math::Vec3<int>{last_cell(high.x), last_cell(high.y), last_cell(high.z)} - first;
  std::uint8_t* const corner = bytes + index(first.x, first.y, first.z);
  if ((more.x | more.y | more.z) == 0) {
    *corner |= mark;
    return;
  }
  if (std::max({more.x, more.y, more.z}) > 2) {
    find_cells(triangle, scratch);
    for (const std::uint32_t cell : scratch) bytes[cell] |= mark;
    return;
  }

  // Of the cells of its box, those that its plane passes through. A sliver's normal is inexact, so
  // the plane is taken as a slab.
  const Vec3d normal = t.vector_area();
  const auto height = [&, centre = math::to_vec3(first) + Vec3d{0.5, 0.5, 0.5}](const Vec3d& p) {
    return dot(p - centre, normal);
  };
  const double sway =
      (std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z)) * (0.5 + margin);
  const double bottom = math::min(height(t.a), math::min(height(t.b), height(t.c))) - sway;
  const double top = math::max(height(t.a), math::max(height(t.b), height(t.c))) + sway;
  const int side = 2 + (std::max({more.x, more.y, more.z}) >> 1);
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const int x = std::min(i, more.x);
      const int y = std::min(j, more.y);
      std::uint8_t* const row = corner + x * stride[0] + y * stride[1];
      for (int z = 0; z < 3; ++z) {
        const double level = x * normal.x + y * normal.y + z * normal.z;
        row[z] |= mark * static_cast<int>((level >= bottom) & (level <= top) & (z <= more.z));
      }
    }
  }
}

}  // namespace headrace::accel
