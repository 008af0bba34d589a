#include "accel/inside_test.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "simd/columns.hpp"

namespace headrace::accel {

InsideTest::Holes::Holes(const mesh::Enclosure& enclosure, const Kernels& kernels)
    : caps(enclosure),
      triangles{enclosure.solid().vertices, caps.faces(), enclosure.box().bounds()},
      bvh(triangles, kernels.width, kernels) {}

InsideTest::InsideTest(const Kernels& kernels, const mesh::Enclosure& enclosure,
                       const kernel::WideBvhView& bvh)
    : holes_(enclosure.is_closed() ? nullptr : std::make_unique<Holes>(enclosure, kernels)),
      whole_(kernels, holes_ ? std::vector{&bvh, &holes_->bvh.view()} : std::vector{&bvh},
             enclosure.box().bounds()) {
  if (!enclosure.open_edges().empty()) near_holes_.emplace(holes_->caps, whole_.grid());
}

void InsideTest::classify(std::size_t count, Columns3 points, double* signs) const {
  for (std::size_t first = 0; first < count; first += simd::block_size) {
    const std::size_t size = std::min(simd::block_size, count - first);
    std::array<int, simd::block_size> numbers;
    whole_.winding_numbers(size, simd::from_row(points, first), numbers.data());
    for (std::size_t i = 0; i < size; ++i) signs[first + i] = 2 * int{numbers[i] > 0} - 1;
    if (!near_holes_) continue;

    std::array<std::uint32_t, simd::block_size> cells;
    whole_.find_cells(size, simd::from_row(points, first), cells.data());
    const kernel::HoleCellsView holes = near_holes_->view();
    for (std::size_t i = 0; i < size; ++i) {
      if (!holes.marked.contains(cells[i])) continue;
      signs[first + i] =
          holes.is_inside(numbers[i], simd::row_of(points, first + i), cells[i]) ? 1 : -1;
    }
  }
}

kernel::InsideView InsideTest::view(const kernel::WideBvhView& faces,
                                    const kernel::WideBvhView& caps) const {
  return {whole_.view(), faces, caps, near_holes_ ? near_holes_->view() : kernel::HoleCellsView{},
          holes_ != nullptr};
}

Region InsideTest::region() const {
  const CellGrid& grid = whole_.grid();
  static_assert(CellGrid::most_cells_per_axis <= 1 << Region::bits_per_axis);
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
    Region coarser = region.doubled(grid.dims);
    if (coarser.volume() > most) break;
    region = std::move(coarser);
  }
  return region;
}

}  // namespace headrace::accel
