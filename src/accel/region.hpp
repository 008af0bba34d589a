#pragma once

#include <cstdint>
#include <vector>

#include "kernel/plan.hpp"

namespace headrace::accel {

/// A proposal for interior points: some cells of a lattice that cover a mesh's inside.
struct Region {
  static constexpr int bits_per_axis = kernel::RegionView::bits_per_axis;

  static std::uint32_t cell_at(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    return (x << bits_per_axis | y) << bits_per_axis | z;
  }
  static math::Vec3d position_of(std::uint32_t cell) {
    const auto along = [cell](int axis) -> double {
      return kernel::RegionView::coordinate_of(cell, axis);
    };
    return {along(0), along(1), along(2)};
  }

  double volume() const { return cells.size() * cell_size * cell_size * cell_size; }
  /// The cells of twice the size that cover these.
  Region doubled() const;
  kernel::RegionView view() const { return {origin, cell_size, math::span_of(cells)}; }

  math::Vec3d origin{};
  double cell_size = 0;
  std::vector<std::uint32_t> cells;
};

}  // namespace headrace::accel
