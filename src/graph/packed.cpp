#include <algorithm>
#include <map>
#include <numeric>

#include "base/fail.hpp"
#include "graph/join.hpp"
#include "graph/pack_assignment.hpp"
#include "graph/pack_layout.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/stack.hpp"

namespace headrace {
namespace {

using graph::Level;
using graph::PackLayout;

class Packs final : public Source::Impl {
 public:
  /// Without an `assignment`, each pack holds the next graphs in order.
  Packs(std::int64_t count, Source graphs, PackLayout layout,
        std::unique_ptr<const graph::PackAssignment> assignment)
      : Impl({.size = count,
              .gathers = graphs.impl().traits().gathers,
              .on_calling_thread = graphs.impl().traits().on_calling_thread}),
        graphs_(std::move(graphs)),
        layout_(std::move(layout)),
        assignment_(std::move(assignment)) {}

  Batch fetch(const Item& item) const override { return pipeline::only_row(gather({&item, 1})); }

  Batch gather(std::span<const Item> items) const override {
    std::vector<Item> members;
    std::vector<std::int64_t> starts{0};
    for (const Item& item : items) {
      if (assignment_) {
        assignment_->append(item, members);
      } else {
        const std::int64_t each = layout_.shape.max_graphs;
        for (std::int64_t i = 0; i < each; ++i) members.push_back({item.index * each + i});
      }
      starts.push_back(std::ssize(members));
    }
    return layout_.lay_out(graph::gather(graphs_, members, pass_on), members, starts);
  }

  void mark_filler(const Batch& batch, std::span<const bool> mask) const override {
    graph::clear_packs(batch, mask);
  }

  std::uint64_t fingerprint() const override {
    const PackLimits& shape = layout_.shape;
    return pipeline::Fingerprint("packs", graphs_.impl().fingerprint(), shape.max_nodes,
                                 shape.max_edges, shape.max_graphs, layout_.dense,
                                 assignment_ ? assignment_->fingerprint() : 0)
        .bits();
  }

  std::uint64_t contents() const override { return graphs_.impl().contents(); }

  Lineage lineage() const override {
    if (!assignment_) return Impl::lineage();
    fail(
        "packs cannot be split, since their graphs change packs in every epoch and would reach "
        "every part; split the graphs, and then pack each part");
  }

 private:
  static void pass_on(const ItemWarning& warning) { warn(warning.message); }

  Source graphs_;
  PackLayout layout_;
  std::unique_ptr<const graph::PackAssignment> assignment_;
};

void require_int32(const PackLimits& shape) {
  const std::int64_t largest = std::max({shape.max_nodes, shape.max_edges, shape.max_graphs});
  if (largest > INT32_MAX) {
    fail("a pack has at most {} nodes, edges and graphs, not {}", INT32_MAX, largest);
  }
}

/// Infers a column's level from its total number of rows over all graphs.
Level level_of(const std::string& name, std::int64_t rows, const GraphCounts& counts) {
  const auto is_sum = [&](const auto& sizes) {
    return rows == std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
  };
  const bool for_graphs = rows == std::ssize(counts.nodes);
  if (graph::holds_node_numbers(name)) {
    fail("packs have no place for the node numbers in '{}'; drop it with map", name);
  }
  if (name == "y" && for_graphs) return Level::graph;
  if (name.starts_with("edge_") && is_sum(counts.edges)) return Level::edge;
  if (is_sum(counts.nodes)) return Level::node;
  if (is_sum(counts.edges)) return Level::edge;
  if (for_graphs) return Level::graph;
  fail("'{}' cannot be packed; a column needs a row for each node, edge or graph", name);
}

}  // namespace

Source packed_graphs(const Source& graphs, const PackLimits& shape, const PackOptions& options) {
  require_int32(shape);
  GraphCounts counts;
  std::map<std::string, std::int64_t> rows;
  graph::for_each_chunk(graphs, [&](const Batch& joined) {
    graph::append_counts(joined, counts);
    for (const auto& [name, array] : joined) {
      if (name != "edge_index" && !graph::is_membership(name)) rows[name] += array.shape()[0];
    }
  });
  graph::require_fit(counts, shape, 1);

  PackLayout layout{.shape = shape, .reserved = 1, .dense = options.dense, .columns = {}};
  for (const auto& [name, count] : rows) {
    layout.columns.push_back({name, level_of(name, count, counts)});
  }
  auto assignment = std::make_unique<const graph::PackAssignment>(
      counts, PackLimits{shape.max_nodes - 1, shape.max_edges, shape.max_graphs - 1});
  const std::int64_t count = assignment->packs();
  return Source(std::make_shared<Packs>(count, graphs, std::move(layout), std::move(assignment)));
}

Source synthetic_packs(SyntheticOptions options, std::int64_t graphs_per_pack) {
  if (options.sizes.size() != 1) {
    fail("packs without padding need graphs of one size, not {}; use packed_graphs",
         options.sizes.size());
  }
  const GraphSize size = options.sizes.front();
  const Source graphs = synthetic_graphs(std::move(options));
  if (graphs_per_pack < 1 || graphs_per_pack > INT32_MAX || graphs.size() % graphs_per_pack != 0) {
    fail("a pack cannot hold {} graphs; that must be positive and divide num_graphs, which is {}",
         graphs_per_pack, graphs.size());
  }
  PackLayout layout{
      .shape = {size.nodes * graphs_per_pack, size.edges * graphs_per_pack, graphs_per_pack},
      .columns = {{"edge_attr", Level::edge}, {"y", Level::graph}}};
  require_int32(layout.shape);
  return Source(
      std::make_shared<Packs>(graphs.size() / graphs_per_pack, graphs, std::move(layout), nullptr));
}

}  // namespace headrace
