#pragma once

#include "kernel/mesh_views.hpp"
#include "simd/lanes/lanes.hpp"

// Searches go down the BVH breadth first, for a group of queries at a time. The work of a level
// is a flat list of visits, each testing one query against all children of one node. No branch
// depends on the data and no visit waits for another, so the processor's pipelines stay full and
// cache misses overlap, however far apart the queries are.

namespace headrace::simd::HEADRACE_SIMD {

/// A query's number within its group, in the low bits, and a node's or a leaf's above them.
using Visit = std::uint32_t;

inline constexpr int query_bits = 5;
inline constexpr std::size_t group_size = 1 << query_bits;
/// Longer lists are taken piece by piece, each to the bottom, which bounds the memory.
inline constexpr std::size_t visits_at_once = 256;

HEADRACE_KERNEL std::uint32_t query_of(Visit visit) { return visit % group_size; }
HEADRACE_KERNEL std::size_t target_of(Visit visit) { return visit >> query_bits; }

/// Appends the same query's visits to the chosen children of the node, as `append_if` does.
HEADRACE_KERNEL Visit* append_children(const kernel::WideBvhView& bvh, Visit visit,
                                       Mask<float> chosen, Visit* end) {
  return append_if(chosen, bvh.first_child[target_of(visit)] << query_bits | query_of(visit),
                   query_bits, end);
}

HEADRACE_KERNEL const float* node_fields(const kernel::WideBvhView& bvh, std::size_t node) {
  return bvh.nodes.data + node * kernel::WideBvhView::box_fields * width;
}

HEADRACE_KERNEL const float* leaf_fields(const kernel::WideBvhView& bvh, std::size_t leaf) {
  return bvh.leaves.data + leaf * kernel::WideBvhView::triangle_fields * width;
}

HEADRACE_KERNEL math::Vec3<Floats> load_vec3(const float* fields) {
  return {Floats::load(fields), Floats::load(fields + width), Floats::load(fields + 2 * width)};
}

HEADRACE_KERNEL math::Frame<Floats> load_frame(const float* fields) {
  return {{load_vec3(fields), load_vec3(fields + 3 * width), load_vec3(fields + 6 * width)},
          load_vec3(fields + 9 * width)};
}

HEADRACE_KERNEL math::OrientedBox<Floats> load_boxes(const float* fields) {
  return {load_frame(fields), load_vec3(fields + 12 * width), load_vec3(fields + 15 * width)};
}

HEADRACE_KERNEL kernel::FlatTriangle<Floats> load_triangles(const float* fields) {
  return {load_frame(fields),
          Floats::load(fields + 12 * width),
          Floats::load(fields + 13 * width),
          Floats::load(fields + 14 * width),
          Floats::load(fields + 15 * width),
          Floats::load(fields + 16 * width)};
}

/// One triangle for each lane, by its place in leaf order.
HEADRACE_KERNEL kernel::FlatTriangle<Floats> gather_triangles(const kernel::WideBvhView& bvh,
                                                              const std::uint32_t* triangles) {
  float fields[kernel::WideBvhView::triangle_fields * width];
  for (std::size_t lane = 0; lane < width; ++lane) {
    const float* source = leaf_fields(bvh, triangles[lane] / width) + triangles[lane] % width;
    for (int field = 0; field < kernel::WideBvhView::triangle_fields; ++field) {
      fields[field * width + lane] = source[field * width];
    }
  }
  return load_triangles(fields);
}

}  // namespace headrace::simd::HEADRACE_SIMD
