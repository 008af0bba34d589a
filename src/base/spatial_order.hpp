#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

#include "base/memory.hpp"
#include "headrace/bounds.hpp"

namespace headrace {

/// The numbers below `count`, sorted along a Morton curve through a grid on `bounds` with about as
/// many cells as points. Points outside the bounds go with the nearest cell.
template <class PointAt>
Buffer<std::uint32_t> spatial_order(std::size_t count, const Bounds& bounds,
                                    const PointAt& point_at) {
  constexpr int most_bits = 7;
  static constexpr auto spread = [] {
    std::array<std::uint32_t, 1 << most_bits> table{};
    for (std::uint32_t i = 1; i < table.size(); ++i) table[i] = table[i / 2] << 3 | (i & 1);
    return table;
  }();
  const int bits = std::min(static_cast<int>(std::bit_width(count)) / 3, most_bits);
  const double last_cell = (1 << bits) - 1;
  Point scale{};
  for (int axis = 0; axis < 3; ++axis) {
    const double side = bounds.high[axis] - bounds.low[axis];
    if (side > 0) scale[axis] = (1 << bits) / side;
  }

  Buffer<std::uint32_t> cells(count);
  Buffer<std::uint32_t> starts((std::size_t{1} << (3 * bits)) + 1);
  std::ranges::fill(starts, 0);
  for (std::size_t i = 0; i < count; ++i) {
    const auto point = point_at(i);
    const auto along = [&](int axis) {
      const double cell = (point[axis] - bounds.low[axis]) * scale[axis];
      return spread[static_cast<int>(std::min(last_cell, std::max(0.0, cell)))] << axis;
    };
    cells[i] = along(0) | along(1) | along(2);
    ++starts[cells[i] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<std::uint32_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[starts[cells[i]]++] = static_cast<std::uint32_t>(i);
  return order;
}

}  // namespace headrace
