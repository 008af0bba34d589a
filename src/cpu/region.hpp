#pragma once

#include <cstdint>
#include <vector>

#include "cpu/kernels.hpp"

namespace headrace::cpu {

/// Where candidate points come from: some cells of a lattice.
struct Region {
  static constexpr int bits_per_axis = 10;

  static std::uint32_t cell_at(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    return (x << bits_per_axis | y) << bits_per_axis | z;
  }
  static kernel::Vec3d position_of(std::uint32_t cell) {
    constexpr std::uint32_t mask = (1 << bits_per_axis) - 1;
    return kernel::to_vec3(kernel::Vec3<std::uint32_t>{cell >> (2 * bits_per_axis),
                                                       cell >> bits_per_axis & mask, cell & mask});
  }

  double volume() const { return cells.size() * cell_size * cell_size * cell_size; }
  /// The cells of twice the size that cover these.
  Region doubled() const;
  /// Turns uniform `points` into points uniform in the region. `choice` is a further uniform
  /// column.
  void place(std::size_t count, Columns3 points, const double* choice) const;

  kernel::Vec3d origin{};
  double cell_size = 0;
  std::vector<std::uint32_t> cells;
};

}  // namespace headrace::cpu
