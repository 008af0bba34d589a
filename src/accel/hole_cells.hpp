#pragma once

#include <vector>

#include "accel/cell_grid.hpp"
#include "accel/hole_caps.hpp"
#include "accel/sparse_cells.hpp"

namespace headrace::accel {

/// The cells of a grid in which the caps' winding number may reach a half in size, and so decide
/// what is inside. Each cell lists the few caps that are near it, and bounds the sum of the others.
class HoleCells {
 public:
  /// `caps` must outlive this.
  HoleCells(const HoleCaps& caps, const CellGrid& grid);

  bool contains(std::size_t cell) const { return marked_.contains(cell); }

  kernel::HoleCellsView view() const {
    return {caps_.view(), grid_, marked_.view(), math::span_of(records_), math::span_of(near_)};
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

}  // namespace headrace::accel
