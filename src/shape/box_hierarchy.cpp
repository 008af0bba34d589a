#include "shape/box_hierarchy.hpp"

#include <algorithm>
#include <utility>

namespace headrace::shape {

BoxHierarchy::BoxHierarchy(std::vector<Item> items) {
  if (!items.empty()) build(items);
}

void BoxHierarchy::build(std::span<Item> items) {
  Box all;
  Box centres;
  for (const Item& item : items) {
    all = all | item.box;
    centres = centres | Box{item.box.centre(), item.box.centre()};
  }
  const std::size_t index = nodes_.size();
  nodes_.push_back({all, 0, items[0].id, 0, 0});
  if (items.size() == 1) return;

  const int axis = greatest_axis(centres.sides());
  const auto place = [&](const Item& item) { return std::pair(item.box.centre()[axis], item.id); };
  const auto middle = items.begin() + std::ssize(items) / 2;
  std::ranges::nth_element(items, middle, {}, place);
  nodes_[index].axis = axis;
  nodes_[index].split = (place(*std::ranges::max_element(items.begin(), middle, {}, place)).first +
                         place(*middle).first) /
                        2;
  build({items.begin(), middle});
  nodes_[index].second_child = static_cast<std::uint32_t>(nodes_.size());
  build({middle, items.end()});
}

}  // namespace headrace::shape
