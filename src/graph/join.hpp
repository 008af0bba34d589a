#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/source.hpp"

// "Joined" graphs are a batch as a loader gives it: one large graph, with `batch` and `ptr`.

namespace headrace::graph {

/// Throws InvalidInput for items that are no graphs, or are unlike each other.
Batch join(std::span<const Batch> graphs);

/// Those items of a source of graphs, joined. It must be called where the source's `fetch` may be.
/// Throws ItemError.
Batch gather(const Source& graphs, std::span<const Item> items,
             const WarningHandler& on_warning = {});

/// Shows `visit` every graph of epoch 0 in order, joined a few at a time.
void for_each_chunk(const Source& graphs, const std::function<void(const Batch&)>& visit);

/// Adds `batch` and `ptr`, given where each graph's nodes start and where the last one's end.
void add_membership(Batch& joined, std::span<const std::int64_t> node_starts);

/// As `ptr`, for the edges.
std::vector<std::int64_t> edge_starts(const Batch& joined);

/// Adds the size of each joined graph to the lists.
void append_counts(const Batch& joined, std::vector<std::int64_t>& nodes,
                   std::vector<std::int64_t>& edges);

inline bool is_membership(std::string_view name) { return name == "batch" || name == "ptr"; }
inline bool holds_node_numbers(std::string_view name) { return name.ends_with("_index"); }

/// The arrays end to end: along the last axis if `name` holds node numbers, else along the first.
Array concatenate(std::string_view name, std::span<const Array> parts);

/// A source that makes its graphs joined.
class GraphSource : public Source::Impl {
 public:
  explicit GraphSource(std::int64_t size) : Impl({.size = size, .ragged = true, .gathers = true}) {}

  Batch gather(std::span<const Item> items) const override = 0;
  Batch fetch(const Item& item) const final;
  Batch collate(std::span<const Batch> items) const final { return join(items); }
};

}  // namespace headrace::graph
