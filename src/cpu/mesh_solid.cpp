#include "cpu/mesh_solid.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "cpu/columns.hpp"

namespace headrace::cpu {

MeshSolid::MeshSolid(Mesh mesh, const Kernels& chosen) : mesh_(std::move(mesh)), kernels_(chosen) {}

const kernel::TreeView& MeshSolid::tree() const {
  const auto build = [&] {
    return mesh::BoxTree(mesh_.vertices(), mesh_.faces(), mesh_.info().bounds, kernels_.width);
  };
  return tree_.get(build).view();
}

const WindingGrid& MeshSolid::winding() const {
  return winding_.get([&] {
    if (!mesh_.info().closed) {
      fail("the mesh is an open surface, so it has no inside; close it, or sample its boundary");
    }
    return WindingGrid(kernels_, tree(), mesh_.vertices(), mesh_.faces(), mesh_.info().bounds);
  });
}

void MeshSolid::classify(std::size_t count, Columns3 points, double* signs) const {
  for (std::size_t first = 0; first < count; first += block_size) {
    const std::size_t size = std::min(block_size, count - first);
    std::array<int, block_size> numbers;
    winding().winding_numbers(size, from_row(points, first), numbers.data());
    for (std::size_t i = 0; i < size; ++i) signs[first + i] = 2 * int{numbers[i] > 0} - 1;
  }
}

void MeshSolid::measure(Precision precision, std::size_t count, Columns3 points, double* sdf,
                        Columns3 gradient) const {
  kernels_.measure_distance(tree(), precision, count, points, sdf, gradient);
}

bool MeshSolid::is_clean() const { return mesh_.info().closed && !winding().has_overlap(); }

const Region& MeshSolid::region() const {
  return region_.get([&] {
    const WindingGrid& numbers = winding();
    const mesh::CellGrid& grid = numbers.grid();
    static_assert(mesh::CellGrid::most_cells_per_axis <= 1 << Region::bits_per_axis);
    Region region{grid.origin, {grid.cell_size, grid.cell_size, grid.cell_size}, {}};
    for (int x = 0; x < grid.dims[0]; ++x) {
      for (int y = 0; y < grid.dims[1]; ++y) {
        for (int z = 0; z < grid.dims[2]; ++z) {
          if (numbers.may_be_inside(grid.index(x, y, z))) {
            region.cells.push_back(Region::cell_at(x, y, z));
          }
        }
      }
    }
    return region;
  });
}

std::shared_ptr<const mesh::SurfaceTable> MeshSolid::surface(const std::vector<bool>& parts) const {
  return surfaces_.get(parts, [&] { return mesh::SurfaceTable(mesh_, parts); });
}

}  // namespace headrace::cpu
