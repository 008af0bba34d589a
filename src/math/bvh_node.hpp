#pragma once

#include <cstdint>

#include "math/aabb.hpp"

namespace headrace::math {

/// A node of a Bvh, as any back end reads it. Its first child is the next node.
struct BvhNode {
  HEADRACE_KERNEL bool is_leaf() const { return to_second == 0; }

  Aabb box{};
  /// The items below it.
  std::uint32_t first = 0, count = 0;
  /// How many nodes further on its second child lies.
  std::uint32_t to_second = 0;
  /// The first child is the nearer one for points that are below `split` along `axis`.
  int axis = 0;
  double split = HUGE_VAL;
};

}  // namespace headrace::math
