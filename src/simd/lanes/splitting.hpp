#pragma once

#include "simd/bvh_build.hpp"
#include "simd/lanes/lanes.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// Calls `visit(load)` for each vector of `count` rows. `load(column)` gives the vector, with
/// infinity past the last row. Nothing past that row is read, for another thread may be writing it.
template <class Visit>
HEADRACE_KERNEL void for_vectors(std::size_t count, const Visit& visit) {
  std::size_t row = 0;
  for (; row + width <= count; row += width) {
    visit([row](const float* column) { return Floats::load(column + row); });
  }
  if (row == count) return;
  visit([=](const float* column) {
    float rest[width];
    Floats(HUGE_VALF).store(rest);
    __builtin_memcpy(rest, column + row, (count - row) * sizeof(float));
    return Floats::load(rest);
  });
}

/// By variance, which gives rounder clusters than the extent does.
inline int widest_axis(const Items& items, std::size_t count) {
  math::Vec3f spread{};
  const std::size_t step = (count / 512 + 1) * width;
  for (int axis = 0; axis < 3; ++axis) {
    const float* const column = items.positions[axis];
    Floats sums(0);
    Floats squares(0);
    float taken = 0;
    for (std::size_t row = 0; row < count; row += step) {
      for_vectors(at_most(width, count - row), [&](const auto& load) {
        const Floats at = load(column + row);
        const Floats offset = select(at < Floats(HUGE_VALF), at - Floats(column[0]), Floats(0));
        sums = sums + offset;
        squares = mul_add(offset, offset, squares);
      });
      taken += static_cast<float>(at_most(width, count - row));
    }
    spread[axis] = sum(squares) * taken - sum(sums) * sum(sums);
  }
  return greatest_axis(spread);
}

/// The key that has `rank` others before it in order, of no more than a vector of keys.
HEADRACE_KERNEL float key_among_few(const float* keys, std::size_t count, std::size_t rank) {
  float found = 0;
  for_vectors(count, [&](const auto& load) {
    const Floats all = load(keys);
    Floats not_above(0);
    for (std::size_t i = 0; i < count; ++i) {
      not_above = not_above + select(Floats(keys[i]) <= all, Floats(1), Floats(0));
    }
    found = least(select(not_above > Floats(rank), all, Floats(HUGE_VALF)));
  });
  return found;
}

struct Median {
  float key;
  /// How many of the keys that equal it belong to the lower side.
  std::size_t lower_ties;
};

/// The key that has `rank` others before it in order, by quickselect. `spare` has three columns
/// that are `stride` apart.
inline Median select_key(const float* keys, std::size_t count, std::size_t rank, float* spare,
                         std::size_t stride) {
  for (std::size_t free = 0;;) {
    // The pivot has about that rank in a sample, and errs toward the middle.
    const std::size_t taken = at_most(count, width);
    float sample[width];
    for (std::size_t i = 0, step = (count << 16) / taken; i < taken; ++i) {
      sample[i] = keys[(i * step + step / 2) >> 16];
    }
    const float pivot =
        key_among_few(sample, taken, count <= width ? rank : 1 + rank * (width - 2) / count);

    float* const lower = spare + free % 3 * stride;
    float* const upper = spare + (free + 1) % 3 * stride;
    float* lower_end = lower;
    float* upper_end = upper;
    for_vectors(count, [&](const auto& load) {
      const Floats some = load(keys);
      lower_end = append_where(some < Floats(pivot), some, lower_end);
      upper_end =
          append_where((some > Floats(pivot)) & (some < Floats(HUGE_VALF)), some, upper_end);
    });
    const std::size_t below = lower_end - lower;
    const std::size_t not_above = count - (upper_end - upper);
    if (rank >= below && rank < not_above) return {pivot, rank - below};
    const bool is_lower = rank < below;
    keys = is_lower ? lower : upper;
    count = is_lower ? below : count - not_above;
    rank -= is_lower ? 0 : not_above;
    free += is_lower ? 1 : 2;
  }
}

inline void split_items(const Items& items, std::size_t count, std::size_t lower_count,
                        float* spare) {
  const std::size_t stride = room_to_split(count) / 4;
  float* const keys = items.positions[widest_axis(items, count)];
  const Median median = select_key(keys, count, lower_count, spare, stride);
  // Positions only guide the order, so ties are broken by moving some a little.
  for (std::size_t row = 0, left = median.lower_ties; left > 0; ++row) {
    const bool ties = keys[row] == median.key;
    keys[row] -= ties ? 0x1p-22F : 0;
    left -= ties ? 1 : 0;
  }

  float* const columns[] = {items.positions.x, items.positions.y, items.positions.z,
                            reinterpret_cast<float*>(items.ids)};
  // The lower items close up in place, but for the last vector of them, which could overrun.
  std::size_t lower = 0;
  std::size_t upper = 0;
  for_vectors(count, [&](const auto& load) {
    const Mask<float> is_lower = load(keys) < Floats(median.key);
    std::size_t added = 0;
    for (std::size_t c = 0; c < 4; ++c) {
      const Floats some = load(columns[c]);
      append_where(!is_lower, some, spare + c * stride + upper);
      float* const to = columns[c] + lower;
      if (lower + width <= count) {
        added = append_where(is_lower, some, to) - to;
      } else {
        float last[width];
        added = append_where(is_lower, some, last) - last;
        __builtin_memcpy(to, last, added * sizeof(float));
      }
    }
    lower += added;
    upper += width - added;
  });
  for (std::size_t c = 0; c < 4; ++c) {
    __builtin_memcpy(columns[c] + lower, spare + c * stride, (count - lower) * sizeof(float));
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
