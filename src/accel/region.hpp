#pragma once

#include <cstdint>
#include <vector>

#include "base/memory.hpp"
#include "kernel/plan.hpp"

namespace headrace::accel {

/// A proposal for interior points: some cells of a lattice that cover a mesh's inside.
struct Region {
  static constexpr int bits_per_axis = kernel::RegionView::bits_per_axis;

  static std::uint32_t cell_at(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    return (x << bits_per_axis | y) << bits_per_axis | z;
  }

  double volume() const { return cells.size() * cell_size * cell_size * cell_size; }
  std::size_t bytes() const { return bytes_of(cells); }
  kernel::RegionView view() const { return {origin, cell_size, math::span_of(cells)}; }

  /// The cells of twice the size that cover these, which lie in a lattice of `dims`.
  Region doubled(const math::Vec3<int>& dims) const {
    std::vector<bool> is_taken(std::size_t{1} * dims.x * dims.y * dims.z);
    Region result{origin, cell_size * 2.0, {}};
    for (const std::uint32_t cell : cells) {
      const auto half = [&](int axis) { return kernel::RegionView::coordinate_of(cell, axis) / 2; };
      auto taken = is_taken[(half(0) * dims.y + half(1)) * dims.z + half(2)];
      if (!taken) result.cells.push_back(cell_at(half(0), half(1), half(2)));
      taken = true;
    }
    return result;
  }

  math::Vec3d origin{};
  double cell_size = 0;
  std::vector<std::uint32_t> cells;
};

}  // namespace headrace::accel
