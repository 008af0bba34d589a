#include "accel/clustering.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/memory.hpp"
#include "base/parallel.hpp"

namespace headrace::accel {
namespace {

using Branch = BvhLayout::Branch;

/// By variance, which gives rounder clusters than the extent does.
int widest_axis(std::span<const Item> items) {
  math::Vec3f sum{};
  math::Vec3f squares{};
  float count = 0;
  for (std::size_t i = 0, step = items.size() / 256 + 1; i < items.size(); i += step, ++count) {
    const math::Vec3f p = items[i].position - items[0].position;
    sum = sum + p;
    squares = squares + math::Vec3f{p.x * p.x, p.y * p.y, p.z * p.z};
  }
  return greatest_axis(squares * count - math::Vec3f{sum.x * sum.x, sum.y * sum.y, sum.z * sum.z});
}

/// Moves the items that pass to the front, with no branch to mispredict, and counts them.
template <class Test>
std::size_t partition(std::span<Item> items, Item* spare, const Test& passes) {
  std::size_t passed = 0;
  std::size_t failed = 0;
  for (const Item item : items) {
    const auto pass = static_cast<std::size_t>(passes(item));
    items[passed] = spare[failed] = item;
    passed += pass;
    failed += 1 - pass;
  }
  std::copy_n(spare, failed, items.begin() + static_cast<std::ptrdiff_t>(passed));
  return passed;
}

/// A value that about `count` of the items lie below.
template <int axis>
float pivot_for(std::span<const Item> items, std::size_t count, std::uint64_t& state) {
  const auto any_value = [&] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return items[(state >> 32) * items.size() >> 32].position[axis];
  };
  if (items.size() < 1024) {
    const float a = any_value();
    const float b = any_value();
    return math::clamp(any_value(), math::min(a, b), math::max(a, b));
  }
  std::array<float, 64> sample{};
  std::ranges::generate(sample, any_value);
  // Erring toward the middle leaves the smaller side to go on with.
  const auto rank = static_cast<std::ptrdiff_t>(3 + count * (sample.size() - 6) / items.size());
  std::ranges::nth_element(sample, sample.begin() + rank);
  return sample[rank];
}

/// Puts the `count` items that are lowest along `axis` first. It is several times faster than
/// std::nth_element, and gives the same order with every standard library.
template <int axis>
void select_lowest(std::span<Item> items, std::size_t count, Item* spare) {
  std::uint64_t state = items.size();
  while (count > 0 && count < items.size()) {
    const float pivot = pivot_for<axis>(items, count, state);
    std::size_t cut =
        partition(items, spare, [&](const Item& i) { return i.position[axis] < pivot; });
    if (cut == 0) {
      cut = partition(items, spare, [&](const Item& i) { return i.position[axis] <= pivot; });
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
void divide(std::span<Item> items, std::span<const Branch> children, std::size_t width,
            Item* spare) {
  if (children.size() < 2) return;
  const std::size_t half = children.size() / 2;
  const std::size_t count = (children[half].first_leaf - children[0].first_leaf) * width;
  constexpr void (*select_along[])(std::span<Item>, std::size_t, Item*) = {
      select_lowest<0>, select_lowest<1>, select_lowest<2>};
  select_along[widest_axis(items)](items, count, spare);
  divide(items.first(count), children.first(half), width, spare);
  divide(items.subspan(count), children.subspan(half), width, spare);
}

}  // namespace

BvhLayout::BvhLayout(std::size_t item_count, std::size_t tree_width) : width(tree_width) {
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

void cluster(std::span<Item> items, const BvhLayout& layout) {
  for (std::size_t level = 0; level + 1 < layout.levels.size(); ++level) {
    const std::vector<Branch>& branches = layout.levels[level];
    const std::span<const Branch> children = layout.levels[level + 1];
    parallel_for("indexing", branches.size(), [&](std::size_t i) {
      const Branch& branch = branches[i];
      const std::span<Item> own =
          in_leaves(items, layout.width, branch.first_leaf, branch.leaf_count);
      divide(own, children.subspan(branch.first_child, branch.child_count), layout.width,
             Buffer<Item>(own.size()).data());
    });
  }
}

}  // namespace headrace::accel
