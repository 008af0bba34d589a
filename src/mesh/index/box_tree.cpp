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

using kernel::TreeView;
using math::to_vec3;
using math::Vec3d;

constexpr std::size_t triangles_per_task = 4096;

using Box = math::OrientedBox<float>;

/// Unlike the centroid, it is the same for the two slivers of a long strip, which then stay
/// together.
Vec3d middle_of_longest_side(const Triangle& t) {
  const auto squared = [&](int i) { return dot(t[i] - t[(i + 1) % 3], t[i] - t[(i + 1) % 3]); };
  const int side = greatest_axis(Vec3d{squared(0), squared(1), squared(2)});
  return (t[side] + t[(side + 1) % 3]) * 0.5;
}

void store_by_field(const Box& box, std::size_t place, std::size_t width, Buffer<float>& nodes) {
  const auto fields = std::bit_cast<std::array<float, TreeView::box_fields>>(box);
  float* first = &nodes[place / width * width * fields.size() + place % width];
  for (std::size_t i = 0; i < fields.size(); ++i) first[i * width] = fields[i];
}

}  // namespace

BoxTree::BoxTree(std::span<const Point> vertices, std::span<const Face> faces, const Bounds& bounds,
                 const TreeFormat& format) {
  const std::size_t width = format.width;
  const Vec3d half_diagonal = (to_vec3(bounds.high) - to_vec3(bounds.low)) * 0.5;
  view_.centre = to_vec3(bounds.low) + half_diagonal;
  view_.scale = std::ldexp(1.0, -1 - std::ilogb(length(half_diagonal)));
  const auto local_triangle = [&](const Face& face) {
    Triangle triangle = triangle_of(vertices, face);
    for (Vec3d& corner : triangle) corner = (corner - view_.centre) * view_.scale;
    return triangle;
  };

  const TreeLayout layout(faces.size(), width);
  Buffer<Item> items(faces.size());
  parallel_ranges("indexing", faces.size(), triangles_per_task, [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) {
      items[i] = {to_vec3<float>(middle_of_longest_side(local_triangle(faces[i]))),
                  static_cast<std::uint32_t>(i)};
    }
  });
  cluster(items, layout);

  const std::size_t places = layout.levels.back().size() * width;
  leaves_ = Buffer<float>(places * TreeView::triangle_fields);
  faces_ = Buffer<kernel::Corners>(faces.size());
  view_.faces = faces_.data();
  view_.vertices = vertex_span(vertices).data();
  Buffer<FloatTriangle> triangles(faces.size());
  parallel_ranges("indexing", faces.size(), triangles_per_task, [&](auto begin, auto end) {
    // Loops that do little else let their cache misses overlap.
    for (std::size_t i = begin; i < end; ++i) {
      faces_[i] = std::bit_cast<kernel::Corners>(faces[items[i].id]);
    }
    for (std::size_t i = begin; i < end; ++i) {
      const Triangle t = local_triangle(std::bit_cast<Face>(faces_[i]));
      triangles[i] = {to_vec3<float>(t[0]), to_vec3<float>(t[1]), to_vec3<float>(t[2])};
    }
    format.make_leaves(view_, begin, end, leaves_.data());
  });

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
        Box box{};
        box.frame.offset.z = TreeView::unused_offset;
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
}

TreeView BoxTree::view(Mirror& mirror, const Vec3d* vertices) const {
  return {view_.centre,         view_.scale,     view_.depth,    mirror(nodes_),
          mirror(first_child_), mirror(leaves_), mirror(faces_), vertices};
}

}  // namespace headrace::mesh
