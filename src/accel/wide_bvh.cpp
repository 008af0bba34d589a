#include "accel/wide_bvh.hpp"

#include <bit>
#include <cmath>

#include "accel/clustering.hpp"
#include "base/parallel.hpp"
#include "simd/columns.hpp"

namespace headrace::accel {
namespace {

using kernel::WideBvhView;
using math::span_of;

constexpr std::size_t triangles_per_task = 4096;

}  // namespace

WideBvh::WideBvh(const Triangles& triangles, std::size_t width, const simd::Kernels& kernels) {
  const math::Aabb bounds = math::Aabb::of(triangles.bounds);
  view_.centre = bounds.low + bounds.sides() * 0.5;
  view_.scale = std::ldexp(1.0, -1 - std::ilogb(bounds.diagonal() / 2));
  view_.vertices = vertex_span(triangles.vertices);
  view_.labels = triangles.labels;
  const BvhLayout layout(triangles.faces.size(), width);
  const std::size_t places = simd::padded(triangles.faces.size());
  leaves_ = Buffer<float>(places * WideBvhView::triangle_fields);
  order_faces(triangles.faces, layout, kernels);

  Buffer<float> corners(places * simd::corner_fields);
  parallel_ranges("indexing", faces_.size(), triangles_per_task, [&](auto begin, auto end) {
    kernels.make_leaves(view_, width, begin, end, leaves_.data(), corners.data());
  });
  view_.leaves = span_of(leaves_);
  make_nodes(layout, corners.data(), kernels);
}

void WideBvh::order_faces(std::span<const Face> faces, const BvhLayout& layout,
                          const simd::Kernels& kernels) {
  const std::size_t places = simd::padded(faces.size());
  // Fresh pages are dear, so this works in the memory that the leaves will take.
  static_assert(WideBvhView::triangle_fields >= 3 + spare_per_item);
  float* const room = leaves_.data();
  ids_ = Buffer<std::uint32_t>(places);
  const simd::Items items{{room, room + places, room + 2 * places}, ids_.data()};
  view_.faces = face_span(faces);
  parallel_ranges("indexing", faces.size(), triangles_per_task,
                  [&](auto begin, auto end) { kernels.make_items(view_, begin, end, items); });
  cluster(items, layout, kernels, room + 3 * places);

  faces_ = Buffer<kernel::Corners>(faces.size());
  parallel_ranges("indexing", faces.size(), 16 * triangles_per_task, [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i)
      faces_[i] = std::bit_cast<kernel::Corners>(faces[ids_[i]]);
  });
  view_.faces = span_of(faces_);
  view_.ids = {ids_.data(), faces.size()};
}

void WideBvh::make_nodes(const BvhLayout& layout, const float* corners,
                         const simd::Kernels& kernels) {
  view_.depth = static_cast<int>(layout.levels.size()) - 1;
  for (int level = 0; level < view_.depth; ++level) {
    const auto& branches = layout.levels[level];
    const std::size_t next_level =
        level + 1 < view_.depth ? first_child_.size() + branches.size() : 0;
    for (const auto& branch : branches) first_child_.push_back(next_level + branch.first_child);
  }
  std::vector<simd::TriangleRange> clusters = layout.node_places();
  clusters.resize(simd::padded(clusters.size()));
  nodes_ = Buffer<float>(clusters.size() * WideBvhView::box_fields);
  parallel_ranges("indexing", clusters.size(), 8 * simd::column_padding, [&](auto begin, auto end) {
    kernels.fit_boxes(corners, clusters.data(), layout.width, begin, end, nodes_.data());
  });
  view_.nodes = span_of(nodes_);
  view_.first_child = span_of(first_child_);
}

std::size_t WideBvh::bytes() const {
  return bytes_of(nodes_) + bytes_of(first_child_) + bytes_of(leaves_) + bytes_of(faces_) +
         bytes_of(ids_);
}

}  // namespace headrace::accel
