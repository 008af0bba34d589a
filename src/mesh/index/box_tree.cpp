#include "mesh/index/box_tree.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "base/parallel.hpp"
#include "mesh/index/box_fit.hpp"
#include "mesh/index/clustering.hpp"
#include "mesh/index/triangles.hpp"

namespace headrace::mesh {
namespace {

using kernel::to_vec3;
using kernel::TreeView;
using kernel::Vec3d;

constexpr std::size_t triangles_per_task = 4096;

/// Writes `record` as element `place` of an array that is stored field by field, `width` at a time.
template <class Record>
void store_by_field(const Record& record, std::size_t place, std::size_t width, Buffer<float>& to) {
  const auto fields = std::bit_cast<std::array<float, sizeof record / sizeof(float)>>(record);
  float* first = &to[place / width * width * fields.size() + place % width];
  for (std::size_t i = 0; i < fields.size(); ++i) first[i * width] = fields[i];
}

template <class Record>
Record unused() {
  Record record{};
  record.frame.offset.z = TreeView::unused_offset;
  return record;
}

kernel::FlatTriangle<float> flatten_to_floats(const Triangle& t) {
  constexpr std::size_t fields = TreeView::triangle_fields;
  const auto exact =
      std::bit_cast<std::array<double, fields>>(kernel::flatten(t[0], t[1], t[2], 0x1p-40));
  std::array<float, fields> rounded{};
  std::copy(exact.begin(), exact.end(), rounded.begin());
  return std::bit_cast<kernel::FlatTriangle<float>>(rounded);
}

}  // namespace

BoxTree::BoxTree(std::span<const Point> vertices, std::span<const Face> faces, const Bounds& bounds,
                 std::size_t width) {
  const Vec3d half_diagonal = (to_vec3(bounds.high) - to_vec3(bounds.low)) * 0.5;
  view_.centre = to_vec3(bounds.low) + half_diagonal;
  view_.scale = std::ldexp(1.0, -1 - std::ilogb(length(half_diagonal)));
  const auto local_triangle = [&](std::size_t face) {
    Triangle triangle = triangle_of(vertices, faces[face]);
    for (Vec3d& corner : triangle) corner = (corner - view_.centre) * view_.scale;
    return triangle;
  };

  const TreeLayout layout(faces.size(), width);
  Buffer<Item> items(faces.size());
  parallel_ranges("indexing", faces.size(), triangles_per_task, [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) {
      items[i] = {to_vec3<float>(centroid(local_triangle(i))), static_cast<std::uint32_t>(i)};
    }
  });
  cluster(items, layout);

  const std::size_t places = layout.levels.back().size() * width;
  leaves_ = Buffer<float>(places * TreeView::triangle_fields);
  faces_ = Buffer<kernel::Corners>(faces.size());
  Buffer<FloatTriangle> triangles(faces.size());
  parallel_ranges("indexing", faces.size(), triangles_per_task, [&](auto begin, auto end) {
    // A loop of its own lets these cache misses overlap.
    for (std::size_t i = begin; i < end; ++i) {
      faces_[i] = std::bit_cast<kernel::Corners>(faces[items[i].id]);
      for (const std::uint32_t vertex : faces_[i].vertex) __builtin_prefetch(&vertices[vertex]);
    }
    for (std::size_t i = begin; i < end; ++i) {
      const Triangle t = local_triangle(items[i].id);
      triangles[i] = {to_vec3<float>(t[0]), to_vec3<float>(t[1]), to_vec3<float>(t[2])};
      store_by_field(flatten_to_floats(t), i, width, leaves_);
    }
  });
  for (std::size_t i = faces.size(); i < places; ++i) {
    store_by_field(unused<kernel::FlatTriangle<float>>(), i, width, leaves_);
  }

  view_.depth = static_cast<int>(layout.levels.size()) - 1;
  std::size_t node_count = 0;
  for (int level = 0; level < view_.depth; ++level) node_count += layout.levels[level].size();
  nodes_ = Buffer<float>(node_count * width * TreeView::box_fields);
  for (int level = 0; level < view_.depth; ++level) {
    const auto& branches = layout.levels[level];
    const std::size_t first_node = first_child_.size();
    const std::size_t next_level = level + 1 < view_.depth ? first_node + branches.size() : 0;
    for (const auto& branch : branches) first_child_.push_back(next_level + branch.first_child);

    const std::size_t grain = 1 + triangles_per_task * branches.size() / faces.size() * width;
    parallel_ranges("indexing", branches.size() * width, grain, [&](auto begin, auto end) {
      for (std::size_t place = begin; place < end; ++place) {
        const auto& branch = branches[place / width];
        auto box = unused<kernel::OrientedBox<float>>();
        if (place % width < branch.child_count) {
          const auto& child = layout.levels[level + 1][branch.first_child + place % width];
          box = fit_box(in_leaves(std::span(triangles), width, child.first_leaf, child.leaf_count));
        }
        store_by_field(box, first_node * width + place, width, nodes_);
      }
    });
  }

  view_.nodes = nodes_.data();
  view_.first_child = first_child_.data();
  view_.leaves = leaves_.data();
  view_.faces = faces_.data();
  view_.vertices = vertex_data(vertices);
}

}  // namespace headrace::mesh
