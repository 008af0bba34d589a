#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simd/kernels.hpp"

namespace headrace::accel {

/// The shape of a tree whose leaves all lie at one depth and are full, but for the last.
struct BvhLayout {
  /// A run of consecutive leaves, and the branches of the next level that it is divided into.
  struct Branch {
    std::uint32_t first_leaf, leaf_count;
    std::uint32_t first_child, child_count;
  };

  BvhLayout(std::size_t items, std::size_t tree_width);

  simd::TriangleRange items_of(const Branch& branch) const;
  /// For each of the `width` places of each node in turn, the items below it.
  std::vector<simd::TriangleRange> node_places() const;

  std::size_t item_count, width;
  /// The root alone comes first, and single leaves last.
  std::vector<std::vector<Branch>> levels;
};

inline constexpr std::size_t spare_per_item = 14;

/// Orders the items so that those of each branch lie close together. `spare` has room for each
/// place of each leaf.
void cluster(const simd::Items& items, const BvhLayout& layout, const simd::Kernels& kernels,
             float* spare);

}  // namespace headrace::accel
