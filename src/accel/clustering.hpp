#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "math/vec3.hpp"

namespace headrace::accel {

/// The shape of a tree whose leaves all lie at one depth and are full, but for the last.
struct BvhLayout {
  /// A run of consecutive leaves, and the branches of the next level that it is divided into.
  struct Branch {
    std::uint32_t first_leaf, leaf_count;
    std::uint32_t first_child, child_count;
  };

  BvhLayout(std::size_t item_count, std::size_t tree_width);

  std::size_t width;
  /// The root alone comes first, and single leaves last.
  std::vector<std::vector<Branch>> levels;
};

struct Item {
  math::Vec3f position;
  std::uint32_t id;
};

/// Orders the items so that those of each branch lie close together.
void cluster(std::span<Item> items, const BvhLayout& layout);

/// The elements, one for each item, that belong to the leaves from `first_leaf` on.
template <class T>
std::span<T> in_leaves(std::span<T> all, std::size_t width, std::size_t first_leaf,
                       std::size_t leaf_count) {
  const std::span<T> rest = all.subspan(first_leaf * width);
  return rest.first(std::min(rest.size(), leaf_count * width));
}

}  // namespace headrace::accel
