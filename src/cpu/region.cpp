#include "cpu/region.hpp"

#include <algorithm>
#include <array>

#include "cpu/columns.hpp"

namespace headrace::cpu {

Region Region::doubled() const {
  math::Vec3d last{};
  for (const std::uint32_t cell : cells) last = max(last, position_of(cell));
  const auto halved = [](const math::Vec3d& position) {
    return math::to_vec3<std::uint32_t>(position * 0.5);
  };
  const auto sides = halved(last) + math::Vec3<std::uint32_t>{1, 1, 1};
  std::vector<bool> is_taken(std::size_t{sides.x} * sides.y * sides.z);
  Region result{origin, cell_size * 2.0, {}};
  for (const std::uint32_t cell : cells) {
    const auto [x, y, z] = halved(position_of(cell));
    auto taken = is_taken[(x * sides.y + y) * sides.z + z];
    if (!taken) result.cells.push_back(cell_at(x, y, z));
    taken = true;
  }
  return result;
}

void Region::place(std::size_t count, Columns3 points, const double* choice) const {
  const kernel::RegionView region = view();
  for (std::size_t first = 0; first < count; first += block_size) {
    const std::size_t size = std::min(block_size, count - first);
    std::array<std::int32_t, block_size> chosen;
    for (std::size_t i = 0; i < size; ++i) chosen[i] = region.choose(choice[first + i]);
    for (int axis = 0; axis < 3; ++axis) {
      double* column = points[axis] + first;
      for (std::size_t i = 0; i < size; ++i) column[i] = region.place(chosen[i], axis, column[i]);
    }
  }
}

}  // namespace headrace::cpu
