#pragma once

#include <cstdint>
#include <vector>

#include "cpu/kernels.hpp"
#include "headrace/bounds.hpp"

namespace headrace::cpu {

/// Where candidate points come from: some cells of a lattice, or one whole box.
struct Region {
  static constexpr int bits_per_axis = 10;

  static Region box(const Bounds& bounds);
  static std::uint32_t cell_at(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    return (x << bits_per_axis | y) << bits_per_axis | z;
  }
  static kernel::Vec3d position_of(std::uint32_t cell) {
    constexpr std::uint32_t mask = (1 << bits_per_axis) - 1;
    return kernel::to_vec3(kernel::Vec3<std::uint32_t>{cell >> (2 * bits_per_axis),
                                                       cell >> bits_per_axis & mask, cell & mask});
  }

  kernel::Vec3d corner_at(const kernel::Vec3d& position) const {
    return origin + kernel::Vec3d{position.x * cell_size.x, position.y * cell_size.y,
                                  position.z * cell_size.z};
  }
  /// Its volume, or its area or length if it has fewer dimensions.
  double measure(int dims) const;
  /// Turns uniform `points` into points uniform in the region. `choice` is a further uniform
  /// column, which a single cell does not need.
  void place(std::size_t count, Columns3 points, const double* choice) const;

  kernel::Vec3d origin{};
  kernel::Vec3d cell_size{};
  std::vector<std::uint32_t> cells;
};

}  // namespace headrace::cpu
