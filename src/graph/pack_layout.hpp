#pragma once

#include <span>
#include <string>
#include <vector>

#include "headrace/graphs.hpp"

namespace headrace::graph {

/// What a column has a row for.
enum class Level : std::uint8_t { node, edge, graph };

/// Turns joined graphs into padded packs of one fixed shape.
struct PackLayout {
  struct Column {
    std::string name;
    Level level;
  };

  PackLimits shape;
  /// How many nodes, and graphs, are reserved for padding. If 0, the graphs must fill every pack.
  std::int64_t reserved = 0;
  bool dense = false;
  /// All of the graphs' columns but edge_index.
  std::vector<Column> columns;

  /// Gives a row for each pack. Pack i holds the joined graphs from `starts[i]` to `starts[i + 1]`.
  /// `items` are the graphs' own items. Throws InvalidInput if the graphs do not fit.
  Batch lay_out(const Batch& joined, std::span<const Item> items,
                std::span<const std::int64_t> starts) const;
};

/// Clears the masks, weights and ids of the packs that are not `real`. The columns' names start
/// with `prefix`.
void clear_packs(const Batch& packs, std::span<const bool> real, const std::string& prefix = "");

}  // namespace headrace::graph
