#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/lazy.hpp"
#include "headrace/graphs.hpp"

namespace headrace::graph {

/// Which graphs share a pack in each epoch. The number of packs never changes.
///
/// Graphs of one size trade places by a permutation that needs no table, so any pack of any epoch
/// is found at once. If many graphs are alone in their size, epochs also take turns among a few
/// packings, in which graphs of nearly one size have traded places.
class PackMates {
 public:
  PackMates(const GraphCounts& counts, const PackLimits& limits);

  std::int64_t packs() const { return std::ssize(starts_) - 1; }
  /// Appends the graphs of the pack that `item` names.
  void append(const Item& item, std::vector<Item>& graphs) const;
  std::uint64_t fingerprint() const;

 private:
  struct Graph {
    std::int64_t nodes, edges, index;
    /// The ranks of the graphs of its size.
    std::int64_t first_twin = 0, twins = 0;
  };
  /// The ranks of the graphs, pack after pack.
  using Seating = std::vector<std::int64_t>;

  Seating reseated(std::uint64_t variant) const;

  PackLimits limits_;
  /// By size. A graph's rank is its place here.
  std::vector<Graph> graphs_;
  std::vector<std::int64_t> starts_;
  Seating seating_;
  bool needs_variants_ = false;
  std::array<Lazy<Seating>, 31> variants_;
};

}  // namespace headrace::graph
