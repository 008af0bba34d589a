#pragma once

#include "simd/bvh_build.hpp"
#include "simd/lanes/bvh_access.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// A vector of the BVH's faces from `first` on, in its coordinates. The last before `end` repeats.
HEADRACE_KERNEL math::Triangle3<Doubles> local_triangles(const kernel::WideBvhView& bvh,
                                                         std::size_t first, std::size_t end) {
  for (std::size_t next = first + width; next < at_most(first + 2 * width, end); ++next) {
    for (int k = 0; k < 3; ++k) __builtin_prefetch(&bvh.vertices[bvh.faces[next][k]]);
  }
  StagedVec3<double> corners[3];
  for (std::size_t lane = 0; lane < width; ++lane) {
    const kernel::Corners& face = bvh.faces[at_most(first + lane, end - 1)];
    for (int k = 0; k < 3; ++k) corners[k].set(lane, bvh.vertices[face[k]]);
  }
  const auto local = [&](int k) {
    return (corners[k].load() - math::to_vec3<Doubles>(bvh.centre)) * Doubles(bvh.scale);
  };
  return {local(0), local(1), local(2)};
}

/// Stores a vector of records, from place `first` on, in a BVH of that width. A record is a struct
/// of numbers of type Lanes<T>.
template <class T, class Record>
HEADRACE_KERNEL void store_by_field(const Record& record, std::size_t first, std::size_t bvh_width,
                                    float* all) {
  constexpr std::size_t field_count = sizeof(Record) / sizeof(Lanes<T>);
  Lanes<T> fields[field_count];
  __builtin_memcpy(static_cast<void*>(fields), &record, sizeof fields);
  float* const to = all + first * field_count;
  for (std::size_t i = 0; i < field_count; ++i) {
    const Floats field = each_lane<float>(fields[i], [](T x) { return static_cast<float>(x); });
    if (bvh_width == width) {
      field.store(to + i * width);
      continue;
    }
    float lanes[width];
    field.store(lanes);
    for (std::size_t lane = 0; lane < width; lane += bvh_width) {
      __builtin_memcpy(to + lane * field_count + i * bvh_width, lanes + lane,
                       bvh_width * sizeof(float));
    }
  }
}

/// An item lies at the middle of its triangle's longest side. The two slivers of a long strip have
/// that point in common, unlike their centroids, and so they stay together.
inline void make_items(const kernel::WideBvhView& bvh, std::size_t first, std::size_t end,
                       const Items& items) {
  for (; first < end; first += width) {
    const auto [a, b, c] = local_triangles(bvh, first, end);
    const Doubles ab = dot(a - b, a - b);
    const Doubles bc = dot(b - c, b - c);
    const Doubles ca = dot(c - a, c - a);
    const auto ends = select(ab >= max(bc, ca), a + b, select(bc >= ca, b + c, c + a));
    store(to_floats(ends * Doubles(0.5)), items.positions, first);
    (Words::iota() + Words(first)).store(items.ids + first);
  }
}

inline void make_leaves(const kernel::WideBvhView& bvh, std::size_t bvh_width, std::size_t first,
                        std::size_t end, float* leaves, float* corners) {
  for (; first < end; first += width) {
    const math::Triangle3<Doubles> all = local_triangles(bvh, first, end);
    const auto is_used = Doubles::iota() < Doubles(end - first);
    store_by_field<double>(kernel::WideBvhView::leaf_triangle(all, is_used), first, bvh_width,
                           leaves);
    store_by_field<double>(all, first, width, corners);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
