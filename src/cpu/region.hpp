#pragma once

#include <cstdint>
#include <vector>

#include "base/mirror.hpp"
#include "cpu/kernels.hpp"
#include "kernel/draws.hpp"

namespace headrace::cpu {

/// Where candidate points come from: some cells of a lattice.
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
  /// Turns uniform `points` into points uniform in the region. `choice` is a further uniform
  /// column.
  void place(std::size_t count, Columns3 points, const double* choice) const;

  template <class Place = InPlace>
  kernel::RegionView view(Place&& where = {}) const {
    return {origin, cell_size, where(cells), static_cast<double>(cells.size())};
  }

  math::Vec3d origin{};
  double cell_size = 0;
  std::vector<std::uint32_t> cells;
};

}  // namespace headrace::cpu
