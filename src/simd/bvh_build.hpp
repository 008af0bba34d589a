#pragma once

#include <cstddef>
#include <cstdint>

#include "math/vec3.hpp"

// What the kernels that build a wide BVH work on. accel::WideBvh owns the arrays.

namespace headrace::simd {

/// Triangles that are being put in order, as columns.
struct Items {
  HEADRACE_KERNEL Items from(std::size_t row) const {
    return {{positions.x + row, positions.y + row, positions.z + row}, ids + row};
  }

  math::Vec3<float*> positions;
  std::uint32_t* ids;
};

/// Consecutive triangles in leaf order.
struct TriangleRange {
  std::uint32_t first, count;
};

/// The floats that `make_leaves` keeps of a triangle for `fit_boxes`.
inline constexpr std::size_t corner_fields = 9;

/// The room that `split_items` needs beside so many items, in floats.
HEADRACE_KERNEL std::size_t room_to_split(std::size_t count) { return 4 * (count + 16); }

}  // namespace headrace::simd
