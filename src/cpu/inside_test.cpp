#include "cpu/inside_test.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/columns.hpp"

namespace headrace::cpu {

InsideTest::Holes::Holes(const Mesh& mesh, const Kernels& kernels)
    : caps(mesh),
      tree(caps.vertices(), caps.faces(), mesh.info().bounds,
           {kernels.width, kernels.make_leaves}) {}

InsideTest::InsideTest(const Kernels& kernels, const Mesh& mesh, const kernel::TreeView& tree)
    : holes_(mesh.info().closed ? nullptr : std::make_unique<Holes>(mesh, kernels)),
      whole_(kernels, surfaces(mesh, tree), mesh.info().bounds) {
  if (holes_) near_holes_.emplace(holes_->caps, whole_.grid());
}

std::vector<WindingGrid::Surface> InsideTest::surfaces(const Mesh& mesh,
                                                       const kernel::TreeView& tree) const {
  std::vector<WindingGrid::Surface> all{{&tree, mesh.vertices(), mesh.faces()}};
  if (holes_) all.push_back({&holes_->tree.view(), holes_->caps.vertices(), holes_->caps.faces()});
  return all;
}

void InsideTest::classify(std::size_t count, Columns3 points, double* signs) const {
  for (std::size_t first = 0; first < count; first += block_size) {
    const std::size_t size = std::min(block_size, count - first);
    std::array<int, block_size> numbers;
    whole_.winding_numbers(size, from_row(points, first), numbers.data());
    for (std::size_t i = 0; i < size; ++i) signs[first + i] = 2 * int{numbers[i] > 0} - 1;
    if (!near_holes_) continue;

    std::array<std::uint32_t, block_size> cells;
    whole_.find_cells(size, from_row(points, first), cells.data());
    const auto holes =
        near_holes_->view(InPlace(), mesh::vertex_span(holes_->caps.vertices()).data());
    for (std::size_t i = 0; i < size; ++i) {
      if (!holes.marked.contains(cells[i])) continue;
      signs[first + i] = holes.is_inside(numbers[i], row_of(points, first + i), cells[i]) ? 1 : -1;
    }
  }
}

kernel::InsideView InsideTest::view(Mirror& mirror, const Mesh& mesh, const kernel::TreeView& faces,
                                    const mesh::TreeFormat& format) const {
  kernel::InsideView result{whole_.view(mirror), faces, {}, {}, holes_ != nullptr};
  if (!holes_) return result;
  result.caps = mesh::BoxTree(mesh.vertices(), holes_->caps.faces(), mesh.info().bounds, format)
                    .view(mirror, faces.vertices);
  result.holes = near_holes_->view(mirror, faces.vertices);
  return result;
}

Region InsideTest::region() const {
  const mesh::CellGrid& grid = whole_.grid();
  static_assert(mesh::CellGrid::most_cells_per_axis <= 1 << Region::bits_per_axis);
  Region region{grid.origin, grid.cell_size, {}};
  for (int x = 0; x < grid.dims[0]; ++x) {
    for (int y = 0; y < grid.dims[1]; ++y) {
      for (int z = 0; z < grid.dims[2]; ++z) {
        const std::size_t cell = grid.index(x, y, z);
        if (whole_.may_be_inside(cell) || (near_holes_ && near_holes_->contains(cell))) {
          region.cells.push_back(Region::cell_at(x, y, z));
        }
      }
    }
  }
  // Picking among fewer cells misses the cache less, which is worth some more rejections.
  for (const double most = 1.25 * region.volume(); region.cells.size() > 1 << 15;) {
    Region coarser = region.doubled();
    if (coarser.volume() > most) break;
    region = std::move(coarser);
  }
  return region;
}

}  // namespace headrace::cpu
