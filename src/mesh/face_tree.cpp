#include "mesh/face_tree.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "kernel/crossing.hpp"

namespace headrace::mesh {

bool FaceTree::Box::overlaps(const Box& other) const {
  const auto apart =
      std::bit_cast<std::array<std::uint64_t, 2>>((low > other.high) | (other.low > high));
  return (apart[0] | apart[1]) == 0;
}

float FaceTree::Box::size() const {
  const Lanes sides = high - low;
  return sides[0] + sides[1] + sides[2];
}

FaceTree::FaceTree(MeshView mesh, std::span<const Index> chosen, std::span<const Index> labels,
                   double margin)
    : mesh_(mesh), margin_(margin), items_(chosen.size()) {
  if (chosen.size() == mesh.faces.size()) {
    bounds_ = mesh::box_of(mesh.vertices);
  } else {
    for (const Index face : chosen) bounds_ = bounds_ | mesh.triangle(face).bounds();
  }
  if (chosen.empty()) return;
  centre_ = bounds_.centre();
  scale_ = 1 / std::max(bounds_.longest_side(), limits::smallest_extent);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    tick("indexing", i, chosen.size());
    items_[i] = {box_of(mesh.triangle(chosen[i]).bounds()), chosen[i],
                 labels.empty() ? 0 : labels[i]};
  }
  add_node(0, static_cast<Index>(chosen.size()));
}

FaceTree::FaceTree(MeshView mesh, std::span<const Index> chosen, double margin)
    : FaceTree(mesh, chosen, {}, margin) {
  for (Index node = 0; node < nodes_.size(); ++node) {
    tick("indexing", node, nodes_.size());
    if (nodes_[node].count > leaf_size) split(node);
  }
}

FaceTree::Box FaceTree::box_of(const Aabb& box) const {
  const auto lanes_of = [&](const Vec3d& corner) {
    const auto p = to_vec3<float>((corner - centre_) * scale_);
    return Lanes{p.x, p.y, p.z, 0};
  };
  const auto pad = static_cast<float>(margin_ * scale_ / 2 + 0x1p-23);
  return {lanes_of(box.low) - pad, lanes_of(box.high) + pad};
}

void FaceTree::add_node(Index first, Index count) {
  Node node{items_[first].box, first, count, items_[first].label, 0};
  Index differences = 0;
  for (const Item& item : items_of(node)) {
    node.box.low = item.box.low < node.box.low ? item.box.low : node.box.low;
    node.box.high = item.box.high > node.box.high ? item.box.high : node.box.high;
    differences |= item.label ^ node.label;
  }
  if (differences != 0) node.label = no_index;
  nodes_.push_back(node);
}

Index FaceTree::split(Index node) {
  if (nodes_[node].children != 0) return nodes_[node].children;
  const Index first = nodes_[node].first;
  const Index count = nodes_[node].count;
  Item* const items = &items_[first];

  // A few items tell the mean of the centres, and the axis along which they spread most.
  const auto centre_of = [&](Index i) { return items[i].box.low + items[i].box.high; };
  Lanes sum{};
  Lanes squares{};
  float taken = 0;
  for (Index i = 0, step = count / 32 + 1; i < count; i += step, ++taken) {
    const Lanes offset = centre_of(i) - centre_of(0);
    sum += offset;
    squares += offset * offset;
  }
  const int axis = greatest_axis(to_vec3<float>(squares * taken - sum * sum));
  const float pivot = centre_of(0)[axis] + sum[axis] / taken;

  // Swapping every item leaves no branch to mispredict.
  Index lower = 0;
  for (Index i = 0; i < count; ++i) {
    const bool is_lower = items[i].box.low[axis] + items[i].box.high[axis] < pivot;
    std::swap(items[i], items[lower]);
    lower += Index{is_lower};
  }
  // That bounds the depth.
  lower = std::clamp(lower, count / 8, count - count / 8);

  nodes_[node].children = static_cast<Index>(nodes_.size());
  add_node(first, lower);
  add_node(first + lower, count - lower);
  return nodes_[node].children;
}

void FaceTree::for_each_near(const Aabb& region, FunctionRef<void(Index)> visit) const {
  if (nodes_.empty() || !region.overlaps(bounds_.grown(margin_))) return;
  const Box box = box_of(region & bounds_.grown(margin_));
  std::array<Index, 192> stack;
  std::size_t size = 0;
  for (stack[size++] = 0; size > 0;) {
    const Node& node = nodes_[stack[--size]];
    if (!node.box.overlaps(box)) continue;
    if (node.children != 0) {
      stack[size++] = node.children + 1;
      stack[size++] = node.children;
      continue;
    }
    for (const Item& item : items_of(node)) {
      if (item.box.overlaps(box)) visit(item.face);
    }
  }
}

int FaceTree::winding_along(const Vec3d& point, int axis, int direction) const {
  const double reach = std::abs(point[axis] - centre_[axis]) + 1 / scale_;
  const kernel::AxisSegment ray{point, direction * reach, axis};
  Aabb way{point, point};
  (direction > 0 ? way.high : way.low)[axis] += ray.length;
  int number = 0;
  for_each_near(way, [&](Index face) {
    const Triangle t = mesh_.triangle(face);
    number += kernel::crossing(ray, t.a, t.b, t.c);
  });
  return number;
}

int FaceTree::winding_number(const Vec3d& point) const {
  const int axis = greatest_axis(max(bounds_.low - point, point - bounds_.high));
  return winding_along(point, axis, point[axis] < centre_[axis] ? -1 : 1);
}

double FaceTree::mean_winding(const Vec3d& point) const {
  int sum = 0;
  for (int way = 0; way < 6; ++way) sum += winding_along(point, way / 2, way % 2 == 0 ? 1 : -1);
  return sum / 6.0;
}

/// Goes down the tree against itself, and splits nodes as it needs them.
class FaceTree::PairSearch {
 public:
  PairSearch(FaceTree& tree, FunctionRef<bool(Index, Index)> test) : tree_(tree), test_(test) {}

  bool any_within(Index index) {
    const Node node = tree_.nodes_[index];
    if (node.label != no_index) return false;
    if (node.count > leaf_size) {
      const Index first = tree_.split(index);
      return any_within(first) || any_within(first + 1) || any_between(first, first + 1);
    }
    const std::span<const Item> items = tree_.items_of(node);
    for (std::size_t i = 1; i < items.size(); ++i) {
      if (any_with(items[i], items.first(i))) return true;
    }
    return false;
  }

 private:
  bool any_with(const Item& item, std::span<const Item> others) const {
    return std::ranges::any_of(others, [&](const Item& other) {
      return other.label != item.label && other.box.overlaps(item.box) &&
             test_(item.face, other.face);
    });
  }

  bool any_between(Index first, Index second) {
    const Node a = tree_.nodes_[first];
    const Node b = tree_.nodes_[second];
    if ((a.label == b.label && a.label != no_index) || !a.box.overlaps(b.box)) return false;
    if (++steps_ % 65536 == 0) report_progress("checking faces", 0);
    if (a.count <= leaf_size && b.count <= leaf_size) {
      return std::ranges::any_of(tree_.items_of(a), [&](const Item& item) {
        return item.label != b.label && item.box.overlaps(b.box) &&
               any_with(item, tree_.items_of(b));
      });
    }
    if (are_parted_slivers(a, b) || are_parted_slivers(b, a)) return false;
    if (a.count < b.count) std::swap(first, second);
    const Index child = tree_.split(first);
    return any_between(child, second) || any_between(child + 1, second);
  }

  /// The boxes of long faces that lie askew, as those of a cylinder do, all overlap. The plane of
  /// one face then tends to part the nodes.
  bool are_parted_slivers(const Node& a, const Node& b) const {
    const Item& model = tree_.items_[a.first + a.count / 2];
    const auto [fewer, more] = std::minmax(a.count, b.count);
    if (2 * model.box.size() < a.box.size() || fewer < leaf_size || more > 4 * fewer) return false;
    const Triangle plane = tree_.mesh_.triangle(model.face);
    const Vec3d normal = plane.unit_normal();
    const auto heights_of = [&](const Node& node) {
      std::pair range{HUGE_VAL, -HUGE_VAL};
      for (const Item& item : tree_.items_of(node)) {
        for (const Index v : tree_.mesh_.faces[item.face]) {
          const double height = dot(to_vec3(tree_.mesh_.vertices[v]) - plane.a, normal);
          range = {std::min(range.first, height), std::max(range.second, height)};
        }
      }
      return range;
    };
    const auto [a_low, a_high] = heights_of(a);
    const auto [b_low, b_high] = heights_of(b);
    return std::max(a_low - b_high, b_low - a_high) > tree_.margin_;
  }

  FaceTree& tree_;
  FunctionRef<bool(Index, Index)> test_;
  std::size_t steps_ = 0;
};

bool FaceTree::any_pair(MeshView mesh, std::span<const Index> chosen, std::span<const Index> labels,
                        double margin, FunctionRef<bool(Index, Index)> test) {
  FaceTree tree(mesh, chosen, labels, margin);
  return !chosen.empty() && PairSearch(tree, test).any_within(0);
}

}  // namespace headrace::mesh
