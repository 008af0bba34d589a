#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>

#include "base/memory.hpp"
#include "headrace/bounds.hpp"

namespace headrace {

/// The numbers below `count`, sorted along a Morton curve through a grid on `bounds` with a few
/// points to a cell. Points outside the bounds go with the nearest cell.
template <class PointAt>
Buffer<std::uint32_t> spatial_order(std::size_t count, const Bounds& bounds,
                                    const PointAt& point_at) {
  constexpr int axis_bits = 7;
  constexpr float last_cell = (1 << axis_bits) - 1;
  const int bits = std::clamp(static_cast<int>(std::bit_width(count)) - 2, 0, 3 * axis_bits);
  Point scale{};
  for (int axis = 0; axis < 3; ++axis) {
    const double side = bounds.high[axis] - bounds.low[axis];
    if (side > 0) scale[axis] = (1 << axis_bits) / side;
  }

  // In short runs, so that each loop does one thing and can be vectorised.
  constexpr std::size_t run = 256;
  Buffer<std::uint32_t> cells(count);
  for (std::size_t first = 0; first < count; first += run) {
    const std::size_t size = std::min(run, count - first);
    std::array<std::array<float, run>, 3> positions;
    for (std::size_t i = 0; i < size; ++i) {
      const auto point = point_at(first + i);
      for (int axis = 0; axis < 3; ++axis) {
        positions[axis][i] = static_cast<float>((point[axis] - bounds.low[axis]) * scale[axis]);
      }
    }
    for (auto& column : positions) {
      for (float& at : std::span(column).first(size)) at = std::min(last_cell, std::max(0.0F, at));
    }
    std::uint32_t* const out = &cells[first];
    for (std::size_t i = 0; i < size; ++i) {
      const auto along = [&](int axis) {
        std::uint32_t cell = static_cast<std::int32_t>(positions[axis][i]);
        cell = (cell | cell << 8) & 0x00F00F;
        cell = (cell | cell << 4) & 0x0C30C3;
        return ((cell | cell << 2) & 0x249249) << axis;
      };
      out[i] = (along(0) | along(1) | along(2)) >> (3 * axis_bits - bits);
    }
  }

  Buffer<std::uint32_t> starts((std::size_t{1} << bits) + 1);
  std::ranges::fill(starts, 0);
  for (const std::uint32_t cell : cells) ++starts[cell + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<std::uint32_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[starts[cells[i]]++] = static_cast<std::uint32_t>(i);
  return order;
}

}  // namespace headrace
