#pragma once

#include <vector>

#include "mesh/index/cell_grid.hpp"
#include "mesh/index/hole_caps.hpp"
#include "mesh/index/sparse_cells.hpp"

namespace headrace::mesh {

/// The cells of a grid in which the caps' winding number may reach a half in size, and so decide
/// what is inside. Each knows the few caps that are near it, and bounds the sum of the others.
class HoleCells {
 public:
  /// `caps` must outlive this.
  HoleCells(const HoleCaps& caps, const CellGrid& grid);

  bool contains(std::size_t cell) const { return marked_.contains(cell); }

  template <class Place>
  kernel::HoleCellsView view(Place&& place, const math::Vec3d* placed_vertices) const {
    return {caps_.view(place, placed_vertices), grid_, marked_.view(place), place(records_),
            place(near_)};
  }

 private:
  using Record = kernel::HoleCellsView::Record;

  SparseCells mark();
  void mark_box(const math::Vec3<int>& low, const math::Vec3<int>& high,
                const HoleCaps::Outlook& outer);

  const HoleCaps& caps_;
  CellGrid grid_;
  std::vector<Record> records_;
  std::vector<std::uint32_t> near_;
  SparseCells marked_;
};

}  // namespace headrace::mesh
