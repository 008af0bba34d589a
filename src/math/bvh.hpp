#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/progress.hpp"
#include "math/bvh_node.hpp"

namespace headrace::math {

/// A binary bounding volume hierarchy over items of any type, split at the median. It serves every
/// search but those of a mesh's triangles for distance and sign, which use accel::WideBvh.
template <class Item>
class Bvh {
 public:
  Bvh() = default;
  /// `box_of(item)` gives an Aabb, or a Vec3d for a finite point, which builds twice as fast. Items
  /// whose boxes are not finite come first, in their order.
  template <class BoxOf>
  Bvh(std::vector<Item> items, std::size_t leaf_size, const BoxOf& box_of)
      : items_(std::move(items)) {
    if (!items_.empty()) build(items_, leaf_size, box_of);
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

 private:
  /// Returns the box around the items' centres.
  template <class BoxOf>
  Aabb build(std::span<Item> items, std::size_t leaf_size, const BoxOf& box_of) {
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
      std::ranges::nth_element(items, middle, {}, place);
    } else if constexpr (!of_points) {
      const auto is_endless = [&](const Item& item) { return !box_of(item).is_finite(); };
      const auto finite = std::ranges::stable_partition(items, is_endless);
      if (!finite.empty()) middle = finite.begin();
    }
    const Aabb lower = build({items.begin(), middle}, leaf_size, box_of);
    node.to_second = static_cast<std::uint32_t>(nodes_.size() - index);
    const Aabb upper = build({middle, items.end()}, leaf_size, box_of);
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
