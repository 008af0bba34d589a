#include "accel/region.hpp"

namespace headrace::accel {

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

}  // namespace headrace::accel
