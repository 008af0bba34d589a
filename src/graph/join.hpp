#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/graphs.hpp"

// "Joined" graphs are a batch as a loader gives it: their disjoint union, with `batch` and `ptr`.

namespace headrace::graph {

/// Throws InvalidInput if an item is not a graph, or the items differ in their columns.
Batch join(std::span<const Batch> graphs);

/// Fetches and joins graphs. Call it only on a thread that may call `fetch`. Throws ItemError.
Batch gather(const Source& graphs, std::span<const Item> items,
             const WarningHandler& on_warning = {});

/// Calls `visit` on all graphs of epoch 0 in order, joined a few at a time.
void for_each_chunk(const Source& graphs, const std::function<void(const Batch&)>& visit);

/// Adds `batch` and `ptr`, given where each graph's nodes start and where the last one's end.
void add_membership(Batch& joined, std::span<const std::int64_t> node_starts);

/// The offset of each graph's first edge, then the edge count: `ptr` for edges.
std::vector<std::int64_t> edge_starts(const Batch& joined);

/// Appends each joined graph's node and edge counts.
void append_counts(const Batch& joined, GraphCounts& counts);

inline bool is_membership(std::string_view name) { return name == "batch" || name == "ptr"; }
inline bool holds_node_numbers(std::string_view name) { return name.ends_with("_index"); }

/// The arrays end to end: along the last axis if `name` holds node numbers, else along the first.
Array concatenate(std::string_view name, std::span<const Array> parts);

/// A source that produces whole joined batches. It fetches a single graph as a batch of one.
class GraphSource : public Source::Impl {
 public:
  explicit GraphSource(std::int64_t size) : Impl({.size = size, .ragged = true, .gathers = true}) {}

  Batch gather(std::span<const Item> items) const override = 0;
  Batch fetch(const Item& item) const final;
  Batch collate(std::span<const Batch> items) const final { return join(items); }
};

}  // namespace headrace::graph
