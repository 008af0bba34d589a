#pragma once

#include "simd/lanes/bvh_access.hpp"

namespace headrace::simd::HEADRACE_SIMD {

inline void make_leaves(const kernel::WideBvhView& bvh, std::size_t first, std::size_t end,
                        float* leaves) {
  using kernel::WideBvhView;
  for (; first < end; first += width) {
    const std::size_t used = at_most(width, end - first);
    StagedVec3<double> corners[3];
    for (std::size_t lane = 0; lane < width; ++lane) {
      const math::Triangle t = bvh.triangle(first + at_most(lane, used - 1));
      for (int k = 0; k < 3; ++k) corners[k].set(lane, (t[k] - bvh.centre) * bvh.scale);
    }
    const math::Triangle3<Doubles> all{corners[0].load(), corners[1].load(), corners[2].load()};
    const auto flat = WideBvhView::leaf_triangle(all, Doubles::iota() < Doubles(used));
    Doubles fields[WideBvhView::triangle_fields];
    __builtin_memcpy(fields, &flat, sizeof fields);
    for (int i = 0; i < WideBvhView::triangle_fields; ++i) {
      to_floats(fields[i]).store(leaves + first * WideBvhView::triangle_fields + i * width);
    }
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
