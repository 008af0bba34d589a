#pragma once

#include <cstdint>
#include <vector>

#include "accel/cell_grid.hpp"
#include "accel/hole_caps.hpp"

namespace headrace::accel {

/// The cells of a grid in which the caps' winding number may come near a half in size, and so
/// decide what is inside.
class HoleCells {
 public:
  /// It looks at about `effort` clusters of caps at most. With less effort, more cells are marked.
  HoleCells(const HoleCaps& caps, const CellGrid& grid, std::size_t effort);

  kernel::CellSetView view() const { return {grid_, math::span_of(bits_)}; }
  std::size_t bytes() const { return bytes_of(bits_); }

 private:
  /// Returns the effort that is left.
  std::size_t mark(const HoleCaps& caps, const math::Vec3<int>& low, const math::Vec3<int>& high,
                   const HoleCaps::Outlook& outer, std::size_t effort);

  CellGrid grid_;
  std::vector<std::uint32_t> bits_;
};

}  // namespace headrace::accel
