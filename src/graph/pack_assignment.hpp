#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/lazy.hpp"
#include "headrace/graphs.hpp"

namespace headrace::graph {

/// Throws InvalidInput unless each graph fits a pack in which `reserved` nodes, and as many graphs,
/// are kept for padding.
void require_fit(const GraphCounts& counts, const PackLimits& limits, std::int64_t reserved);

/// Assigns graphs to packs for each epoch. The number of packs never changes.
///
/// Graphs of equal size swap slots by a Feistel permutation, so any pack of any epoch is found
/// without a table. If many graphs have a rare size, epochs also cycle through a few variant
/// packings, in which graphs of similar size have swapped slots.
class PackAssignment {
 public:
  PackAssignment(const GraphCounts& counts, const PackLimits& limits);

  std::int64_t packs() const { return std::ssize(starts_) - 1; }
  /// Appends the graphs of the pack that `item` names.
  void append(const Item& item, std::vector<Item>& graphs) const;
  std::uint64_t fingerprint() const;

 private:
  struct Graph {
    std::int64_t nodes, edges, index;
    /// The first rank, and the number, of the graphs of exactly this size.
    std::int64_t size_class_start = 0, size_class_count = 0;
  };
  /// The rank of the graph in each slot. Pack i has the slots from `starts_[i]` to the next start.
  using Slots = std::vector<std::int64_t>;

  Slots shuffled(std::uint64_t variant) const;

  PackLimits limits_;
  /// Sorted by size. A graph's rank is its position in this list.
  std::vector<Graph> graphs_;
  std::vector<std::int64_t> starts_;
  Slots slots_;
  bool needs_variants_ = false;
  std::array<Lazy<Slots>, 31> variants_;
};

}  // namespace headrace::graph
