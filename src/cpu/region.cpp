#include "cpu/region.hpp"

#include <algorithm>
#include <array>

#include "cpu/columns.hpp"

namespace headrace::cpu {

Region Region::box(const Bounds& bounds) {
  const kernel::Vec3d low = kernel::to_vec3(bounds.low);
  return {low, kernel::to_vec3(bounds.high) - low, {0}};
}

double Region::measure(int dims) const {
  auto result = static_cast<double>(cells.size());
  for (int axis = 0; axis < dims; ++axis) result *= cell_size[axis];
  return result;
}

void Region::place(std::size_t count, Columns3 points, const double* choice) const {
  const auto cell_count = static_cast<double>(cells.size());
  for (std::size_t first = 0; first < count; first += block_size) {
    const std::size_t size = std::min(block_size, count - first);
    std::array<std::int32_t, block_size> chosen;
    for (std::size_t i = 0; i < size; ++i) {
      const auto index = cells.size() == 1 ? 0 : static_cast<int>(choice[first + i] * cell_count);
      chosen[i] = static_cast<std::int32_t>(cells[index]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      double* column = points[axis] + first;
      const int shift = (2 - axis) * bits_per_axis;
      const double side = cell_size[axis];
      const double start = origin[axis];
      for (std::size_t i = 0; i < size; ++i) {
        column[i] = (column[i] + (chosen[i] >> shift & ((1 << bits_per_axis) - 1))) * side + start;
      }
    }
  }
}

}  // namespace headrace::cpu
