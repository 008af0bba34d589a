#include "cpu/inside_test.hpp"

#include <algorithm>
#include <array>

#include "base/progress.hpp"
#include "cpu/columns.hpp"

namespace headrace::cpu {

InsideTest::Holes::Holes(const Mesh& mesh, const Kernels& kernels)
    : caps(mesh),
      tree(caps.vertices(), caps.faces(), mesh.info().bounds,
           {kernels.width, kernels.make_leaves}) {}

InsideTest::InsideTest(const Kernels& kernels, const Mesh& mesh, const kernel::TreeView& tree)
    : holes_(mesh.info().closed ? nullptr : std::make_unique<Holes>(mesh, kernels)),
      whole_(kernels, surfaces(mesh, tree), mesh.info().bounds) {
  if (holes_ == nullptr) return;
  near_holes_.resize(whole_.grid().size());
  mark_near_holes({0, 0, 0}, kernel::to_vec3<int>(whole_.grid().dims));
}

std::vector<WindingGrid::Surface> InsideTest::surfaces(const Mesh& mesh,
                                                       const kernel::TreeView& tree) const {
  std::vector<WindingGrid::Surface> all{{&tree, mesh.vertices(), mesh.faces()}};
  if (holes_) all.push_back({&holes_->tree.view(), holes_->caps.vertices(), holes_->caps.faces()});
  return all;
}

void InsideTest::mark_near_holes(const kernel::Vec3<int>& low, const kernel::Vec3<int>& high) {
  const mesh::CellGrid& grid = whole_.grid();
  const kernel::Vec3<int> sides = high - low;
  const double half_cell = grid.cell_size / 2;
  if (!holes_->caps.may_reach_half(mul_add(kernel::to_vec3(low + high), half_cell, grid.origin),
                                   length(kernel::to_vec3(sides)) * half_cell)) {
    return;
  }
  const int axis = greatest_axis(sides);
  if (sides[axis] == 1) {
    near_holes_[grid.index(low.x, low.y, low.z)] = true;
    return;
  }
  if (sides[axis] > 8) report_progress("indexing", static_cast<double>(low.x) / grid.dims[0]);
  kernel::Vec3<int> first_end = high;
  kernel::Vec3<int> second_start = low;
  first_end[axis] = second_start[axis] = low[axis] + sides[axis] / 2;
  mark_near_holes(low, first_end);
  mark_near_holes(second_start, high);
}

void InsideTest::classify(std::size_t count, Columns3 points, double* signs) const {
  for (std::size_t first = 0; first < count; first += block_size) {
    const std::size_t size = std::min(block_size, count - first);
    std::array<int, block_size> numbers;
    whole_.winding_numbers(size, from_row(points, first), numbers.data());
    for (std::size_t i = 0; i < size; ++i) signs[first + i] = 2 * int{numbers[i] > 0} - 1;
    for (std::size_t i = 0; i < size && holes_; ++i) {
      const kernel::Vec3d point = row_of(points, first + i);
      if (!near_holes_[whole_.grid().nearest_cell(point)]) continue;
      signs[first + i] = holes_->caps.winds_less_than(numbers[i] - 0.5, point) ? 1 : -1;
    }
  }
}

Region InsideTest::region() const {
  const mesh::CellGrid& grid = whole_.grid();
  static_assert(mesh::CellGrid::most_cells_per_axis <= 1 << Region::bits_per_axis);
  Region region{grid.origin, {grid.cell_size, grid.cell_size, grid.cell_size}, {}};
  for (int x = 0; x < grid.dims[0]; ++x) {
    for (int y = 0; y < grid.dims[1]; ++y) {
      for (int z = 0; z < grid.dims[2]; ++z) {
        const std::size_t cell = grid.index(x, y, z);
        if (whole_.may_be_inside(cell) || (holes_ && near_holes_[cell])) {
          region.cells.push_back(Region::cell_at(x, y, z));
        }
      }
    }
  }
  return region;
}

}  // namespace headrace::cpu
