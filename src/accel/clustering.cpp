#include "accel/clustering.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/parallel.hpp"

namespace headrace::accel {
namespace {

using Branch = BvhLayout::Branch;

/// Shares the items of `children` out among them, by halving again and again.
void divide(const simd::Items& items, const BvhLayout& layout, std::span<const Branch> children,
            const simd::Kernels& kernels, float* spare) {
  if (children.size() < 2) return;
  const std::size_t half = children.size() / 2;
  const std::size_t first = layout.items_of(children.front()).first;
  const simd::TriangleRange last = layout.items_of(children.back());
  kernels.split_items(items.from(first), last.first + last.count - first,
                      layout.items_of(children[half]).first - first, spare);
  divide(items, layout, children.first(half), kernels, spare);
  divide(items, layout, children.subspan(half), kernels, spare);
}

}  // namespace

BvhLayout::BvhLayout(std::size_t items, std::size_t tree_width)
    : item_count(items), width(tree_width) {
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

simd::TriangleRange BvhLayout::items_of(const Branch& branch) const {
  const std::size_t first = branch.first_leaf * width;
  return {static_cast<std::uint32_t>(first),
          static_cast<std::uint32_t>(std::min(item_count - first, branch.leaf_count * width))};
}

std::vector<simd::TriangleRange> BvhLayout::node_places() const {
  std::vector<simd::TriangleRange> places;
  for (std::size_t level = 0; level + 1 < levels.size(); ++level) {
    for (const Branch& branch : levels[level]) {
      for (std::size_t i = 0; i < width; ++i) {
        places.push_back(i < branch.child_count
                             ? items_of(levels[level + 1][branch.first_child + i])
                             : simd::TriangleRange{});
      }
    }
  }
  return places;
}

void cluster(const simd::Items& items, const BvhLayout& layout, const simd::Kernels& kernels,
             float* spare) {
  constexpr std::size_t items_per_task = 4096;
  for (std::size_t level = 0; level + 1 < layout.levels.size(); ++level) {
    const std::span<const Branch> branches = layout.levels[level];
    const std::span<const Branch> children = layout.levels[level + 1];
    const std::size_t grain = 1 + items_per_task * branches.size() / layout.item_count;
    parallel_ranges("indexing", branches.size(), grain, [&](auto begin, auto end) {
      // Two leaves of the least width have as much as `simd::room_to_split` asks.
      float* const own = spare + layout.items_of(branches[begin]).first * spare_per_item;
      for (const Branch& branch : branches.subspan(begin, end - begin)) {
        divide(items, layout, children.subspan(branch.first_child, branch.child_count), kernels,
               own);
      }
    });
  }
}

}  // namespace headrace::accel
