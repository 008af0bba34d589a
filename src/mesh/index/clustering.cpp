#include "mesh/index/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"

namespace headrace::mesh {
namespace {

using Branch = TreeLayout::Branch;

int widest_axis(std::span<const Item> items) {
  kernel::Vec3f low = items[0].position;
  kernel::Vec3f high = low;
  for (std::size_t i = 0, step = items.size() / 256 + 1; i < items.size(); i += step) {
    low = min(low, items[i].position);
    high = max(high, items[i].position);
  }
  const kernel::Vec3f sides = high - low;
  return sides.x >= std::max(sides.y, sides.z) ? 0 : (sides.y >= sides.z ? 1 : 2);
}

/// Moves the items that pass to the front, with no branch to mispredict, and counts them.
template <class Test>
std::size_t partition(std::span<Item> items, const Test& passes) {
  std::size_t count = 0;
  for (Item& item : items) {
    const bool passed = passes(item);
    std::swap(item, items[count]);
    count += static_cast<std::size_t>(passed);
  }
  return count;
}

/// Puts the `count` items that are lowest along `axis` first. It is several times faster than
/// std::nth_element, and gives the same order with every standard library.
template <int axis>
void select_lowest(std::span<Item> items, std::size_t count) {
  std::uint64_t state = items.size();
  const auto any_value = [&] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return items[(state >> 32) * items.size() >> 32].position[axis];
  };
  while (count > 0 && count < items.size()) {
    const float a = any_value();
    const float b = any_value();
    const float pivot = kernel::clamp(any_value(), std::min(a, b), std::max(a, b));
    std::size_t cut = partition(items, [&](const Item& i) { return i.position[axis] < pivot; });
    if (cut == 0) {
      cut = partition(items, [&](const Item& i) { return i.position[axis] <= pivot; });
      if (count <= cut) return;
    }
    if (count <= cut) {
      items = items.first(cut);
    } else {
      items = items.subspan(cut);
      count -= cut;
    }
  }
}

/// Shares `items` out among `children`, by halving across the widest axis again and again.
void divide(std::span<Item> items, std::span<const Branch> children, std::size_t width) {
  if (children.size() < 2) return;
  const std::size_t half = children.size() / 2;
  const std::size_t count = (children[half].first_leaf - children[0].first_leaf) * width;
  constexpr void (*select_along[])(std::span<Item>, std::size_t) = {
      select_lowest<0>, select_lowest<1>, select_lowest<2>};
  select_along[widest_axis(items)](items, count);
  divide(items.first(count), children.first(half), width);
  divide(items.subspan(count), children.subspan(half), width);
}

}  // namespace

TreeLayout::TreeLayout(std::size_t item_count, std::size_t tree_width) : width(tree_width) {
  const std::size_t leaves = (item_count + width - 1) / width;
  levels.push_back({{0, static_cast<std::uint32_t>(leaves), 0, 0}});
  std::size_t leaves_per_child = 1;
  while (leaves_per_child * width < leaves) leaves_per_child *= width;

  for (; leaves_per_child > 0; leaves_per_child /= width) {
    std::vector<Branch> next;
    for (Branch& branch : levels.back()) {
      branch.first_child = next.size();
      branch.child_count = (branch.leaf_count + leaves_per_child - 1) / leaves_per_child;
      const auto start = [&](std::uint64_t child) {
        return static_cast<std::uint32_t>(child * branch.leaf_count / branch.child_count);
      };
      for (std::uint32_t child = 0; child < branch.child_count; ++child) {
        next.push_back({branch.first_leaf + start(child), start(child + 1) - start(child), 0, 0});
      }
    }
    levels.push_back(std::move(next));
  }
}

void cluster(std::span<Item> items, const TreeLayout& layout) {
  for (std::size_t level = 0; level + 1 < layout.levels.size(); ++level) {
    const std::vector<Branch>& branches = layout.levels[level];
    const std::span<const Branch> children = layout.levels[level + 1];
    parallel_for("indexing", branches.size(), [&](std::size_t i) {
      const Branch& branch = branches[i];
      divide(in_leaves(items, layout.width, branch.first_leaf, branch.leaf_count),
             children.subspan(branch.first_child, branch.child_count), layout.width);
    });
  }
}

}  // namespace headrace::mesh
