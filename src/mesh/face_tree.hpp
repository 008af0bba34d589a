#pragma once

#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/memory.hpp"
#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// A binary BVH of some of a mesh's faces, which is quick to build and finds the faces that others
/// may meet. The vertices and faces must outlive it.
class FaceTree {
 public:
  /// Boxes that come within `margin` of each other count as overlapping.
  FaceTree(MeshView mesh, std::span<const Index> chosen, double margin);

  /// Calls `visit(face)` for the faces whose boxes overlap `region`, and for a few others.
  void for_each_near(const Aabb& region, FunctionRef<void(Index)> visit) const;

  /// The winding number of the faces at a point, by the crossings of one ray. It is exact if the
  /// faces are watertight.
  int winding_along(const Vec3d& point, int axis, int direction) const;
  /// The same by the nearest way out.
  int winding_number(const Vec3d& point) const;
  /// The mean over six rays, which small holes do not upset.
  double mean_winding(const Vec3d& point) const;

  /// Whether `test` holds for two faces that have different labels and come within `margin` of each
  /// other. `labels` has one for each chosen face. Only where labels meet is a tree built.
  static bool any_pair(MeshView mesh, std::span<const Index> chosen, std::span<const Index> labels,
                       double margin, FunctionRef<bool(Index, Index)> test);

 private:
  /// Four floats that the compiler keeps in one register. The last is not used.
  using Lanes = float __attribute__((vector_size(16)));

  struct Box {
    bool overlaps(const Box& other) const;
    float size() const;

    Lanes low, high;
  };
  struct Item {
    Box box;
    Index face, label;
  };
  struct Node {
    Box box;
    Index first, count;
    /// The label of all the node's faces, or no_index if they differ.
    Index label;
    /// The first of two children that stand side by side, or 0 until the node is split.
    Index children;
  };
  class PairSearch;

  static constexpr Index leaf_size = 8;

  FaceTree(MeshView mesh, std::span<const Index> chosen, std::span<const Index> labels,
           double margin);
  Box box_of(const Aabb& box) const;
  std::span<const Item> items_of(const Node& node) const {
    return {&items_[node.first], node.count};
  }
  void add_node(Index first, Index count);
  /// Splits the node unless that has been done, and returns its first child.
  Index split(Index node);

  MeshView mesh_;
  Aabb bounds_;
  double margin_;
  /// Boxes are in coordinates (p - centre_) * scale_, where single precision has the same error in
  /// any units.
  Vec3d centre_{};
  double scale_ = 1;
  Buffer<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace headrace::mesh
