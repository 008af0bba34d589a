#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/progress.hpp"
#include "math/bvh_node.hpp"

namespace headrace::math {

/// A binary bounding volume hierarchy over items of any type. Distance and sign queries
/// on a mesh's triangles use accel::WideBvh instead.
template <class Item>
class Bvh {
 public:
  /// Where a node's items are parted. The middle of their box suits items of very different sizes.
  enum class Split : std::uint8_t { median, middle };

  Bvh() = default;
  /// `box_of(item)` gives an Aabb, or a Vec3d for a finite point, which builds twice as fast. Items
  /// whose boxes are not finite come first, in their order.
  template <class BoxOf>
  Bvh(std::vector<Item> items, std::size_t leaf_size, const BoxOf& box_of,
      Split split = Split::median)
      : items_(std::move(items)) {
    if (!items_.empty()) build(items_, leaf_size, box_of, split == Split::middle ? 32 : 0);
  }

  /// The first is the root.
  const std::vector<BvhNode>& nodes() const { return nodes_; }
  /// In the order of the leaves, so neighbours in space tend to be neighbours here.
  const std::vector<Item>& items() const { return items_; }

  /// Calls `visit(item)` for the items of each leaf for which `enters(node)` holds, as it must for
  /// every node above that leaf.
  template <class Enters, class Visit>
  void search(const Enters& enters, const Visit& visit) const {
    if (!nodes_.empty()) search_from(nodes_.data(), enters, visit);
  }

  /// The same, by `enters(box)`. Of two children, it first takes the one on the point's side.
  template <class Enters, class Visit>
  void search_from_nearest(const Vec3d& point, const Enters& enters, const Visit& visit) const {
    // Splitting at the median bounds the depth.
    std::array<const BvhNode*, 96> stack;
    std::size_t size = 0;
    if (!nodes_.empty()) stack[size++] = nodes_.data();
    while (size > 0) {
      const BvhNode* node = stack[--size];
      while (enters(node->box)) {
        if (node->is_leaf()) {
          for (const Item& item : std::span(items_).subspan(node->first, node->count)) visit(item);
          break;
        }
        const bool in_order = point[node->axis] < node->split;
        stack[size++] = node + (in_order ? node->to_second : 1);
        node += in_order ? 1 : node->to_second;
      }
    }
  }

 private:
  /// Returns the box around the items' centres. So many more levels are split at the middle.
  template <class BoxOf>
  Aabb build(std::span<Item> items, std::size_t leaf_size, const BoxOf& box_of, int levels) {
    if (items.size() > 32768) report_progress("indexing", 0);
    const std::size_t index = nodes_.size();
    BvhNode node{.first = static_cast<std::uint32_t>(items.data() - items_.data()),
                 .count = static_cast<std::uint32_t>(items.size())};
    constexpr bool of_points = std::is_convertible_v<decltype(box_of(items[0])), Vec3d>;
    const auto centre_of = [&](const Item& item) -> decltype(auto) {
      if constexpr (of_points) {
        return box_of(item);
      } else {
        return box_of(item).centre();
      }
    };
    Aabb centres;
    for (const Item& item : items) {
      centres.add(centre_of(item));
      if constexpr (!of_points) node.box = node.box | box_of(item);
    }
    if (of_points) node.box = centres;
    nodes_.push_back(node);
    if (items.size() <= leaf_size) return centres;

    auto middle = items.begin() + std::ssize(items) / 2;
    if (node.box.is_finite()) {
      node.axis = centres.longest_axis();
      const auto place = [&, axis = node.axis](const Item& item) { return centre_of(item)[axis]; };
      const auto is_low = [&, at = centres.centre()[node.axis]](const Item& item) {
        return place(item) < at;
      };
      const auto low_count = levels > 0 ? std::ranges::count_if(items, is_low) : 0;
      if (low_count > 0) middle = items.begin() + low_count;
      std::ranges::nth_element(items, middle, {}, place);
    } else if constexpr (!of_points) {
      const auto is_endless = [&](const Item& item) { return !box_of(item).is_finite(); };
      const auto finite = std::ranges::stable_partition(items, is_endless);
      if (!finite.empty()) middle = finite.begin();
    }
    const Aabb lower = build({items.begin(), middle}, leaf_size, box_of, levels - 1);
    node.to_second = static_cast<std::uint32_t>(nodes_.size() - index);
    const Aabb upper = build({middle, items.end()}, leaf_size, box_of, levels - 1);
    if (node.box.is_finite()) node.split = (lower.high[node.axis] + upper.low[node.axis]) / 2;
    nodes_[index] = node;
    return centres;
  }

  template <class Enters, class Visit>
  void search_from(const BvhNode* node, const Enters& enters, const Visit& visit) const {
    if (!enters(*node)) return;
    if (node->is_leaf()) {
      for (const Item& item : std::span(items_).subspan(node->first, node->count)) visit(item);
      return;
    }
    search_from(node + 1, enters, visit);
    search_from(node + node->to_second, enters, visit);
  }

  std::vector<Item> items_;
  std::vector<BvhNode> nodes_;
};

}  // namespace headrace::math
