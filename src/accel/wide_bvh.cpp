#include "accel/wide_bvh.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "accel/box_fit.hpp"
#include "accel/clustering.hpp"
#include "base/parallel.hpp"
#include "math/triangle.hpp"

namespace headrace::accel {
namespace {

using kernel::WideBvhView;
using math::span_of;
using math::to_vec3;
using math::Triangle;
using math::Vec3d;

constexpr std::size_t triangles_per_task = 4096;

/// The two slivers of a long strip have this point in common, unlike their centroids, and so they
/// stay together.
Vec3d middle_of_longest_side(const Triangle& t) {
  const auto squared = [&](int i) { return dot(t[i] - t[(i + 1) % 3], t[i] - t[(i + 1) % 3]); };
  const int side = greatest_axis(Vec3d{squared(0), squared(1), squared(2)});
  return (t[side] + t[(side + 1) % 3]) * 0.5;
}

/// `record` is a struct of numbers of type Real.
template <class Real, class Record>
void store_by_field(const Record& record, std::size_t place, std::size_t width,
                    Buffer<float>& all) {
  const auto fields = std::bit_cast<std::array<Real, sizeof(Record) / sizeof(Real)>>(record);
  float* first = &all[place / width * width * fields.size() + place % width];
  for (std::size_t i = 0; i < fields.size(); ++i) first[i * width] = static_cast<float>(fields[i]);
}

}  // namespace

WideBvh::WideBvh(const Triangles& triangles, std::size_t width, const simd::Kernels& kernels) {
  const std::span<const Face> faces = triangles.faces;
  const math::Aabb bounds = math::Aabb::of(triangles.bounds);
  view_.centre = bounds.low + bounds.sides() * 0.5;
  view_.scale = std::ldexp(1.0, -1 - std::ilogb(bounds.diagonal() / 2));
  view_.vertices = vertex_span(triangles.vertices);
  view_.labels = triangles.labels;
  const auto local_triangle = [&](const auto& face) {
    return Triangle::of(view_.vertices, face).map([&](const Vec3d& corner) {
      return (corner - view_.centre) * view_.scale;
    });
  };

  const BvhLayout layout(faces.size(), width);
  Buffer<Item> items(faces.size());
  parallel_ranges("indexing", faces.size(), triangles_per_task, [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) {
      items[i] = {to_vec3<float>(middle_of_longest_side(local_triangle(faces[i]))),
                  static_cast<std::uint32_t>(i)};
    }
  });
  cluster(items, layout);

  const std::size_t places = layout.levels.back().size() * width;
  leaves_ = Buffer<float>(places * WideBvhView::triangle_fields);
  faces_ = Buffer<kernel::Corners>(faces.size());
  ids_ = Buffer<std::uint32_t>(faces.size());
  view_.faces = span_of(faces_);
  Buffer<FloatTriangle> rounded(faces.size());
  parallel_ranges("indexing", faces.size(), triangles_per_task, [&](auto begin, auto end) {
    // Loops that do little else let their cache misses overlap.
    for (std::size_t i = begin; i < end; ++i) {
      faces_[i] = std::bit_cast<kernel::Corners>(faces[ids_[i] = items[i].id]);
    }
    for (std::size_t i = begin; i < end; ++i) {
      rounded[i] = local_triangle(faces_[i]).map([](const Vec3d& p) { return to_vec3<float>(p); });
    }
    if (kernels.width == width) return kernels.make_leaves(view_, begin, end, leaves_.data());
    for (std::size_t i = begin; i < (end + width - 1) / width * width; ++i) {
      const Triangle t = local_triangle(faces_[std::min<std::size_t>(i, end - 1)]);
      store_by_field<double>(WideBvhView::leaf_triangle(t, i < end), i, width, leaves_);
    }
  });

  view_.depth = static_cast<int>(layout.levels.size()) - 1;
  std::size_t node_count = 0;
  for (int level = 0; level < view_.depth; ++level) node_count += layout.levels[level].size();
  nodes_ = Buffer<float>(node_count * width * WideBvhView::box_fields);
  for (int level = 0; level < view_.depth; ++level) {
    const auto& branches = layout.levels[level];
    const std::size_t first_node = first_child_.size();
    const std::size_t next_level = level + 1 < view_.depth ? first_node + branches.size() : 0;
    for (const auto& branch : branches) first_child_.push_back(next_level + branch.first_child);

    const std::size_t grain = 1 + triangles_per_task * branches.size() / faces.size() * width;
    parallel_ranges("indexing", branches.size() * width, grain, [&](auto begin, auto end) {
      for (std::size_t place = begin; place < end; ++place) {
        const auto& branch = branches[place / width];
        math::OrientedBox<float> box{};
        box.frame.offset.z = WideBvhView::unused_offset;
        if (place % width < branch.child_count) {
          const auto& child = layout.levels[level + 1][branch.first_child + place % width];
          box = fit_box(in_leaves(std::span(rounded), width, child.first_leaf, child.leaf_count));
        }
        store_by_field<float>(box, first_node * width + place, width, nodes_);
      }
    });
  }

  view_.nodes = span_of(nodes_);
  view_.first_child = span_of(first_child_);
  view_.leaves = span_of(leaves_);
  view_.ids = span_of(ids_);
}

}  // namespace headrace::accel
