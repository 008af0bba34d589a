#include "graph/pack_assignment.hpp"

#include <algorithm>
#include <numeric>

#include "graph/random.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/permutation.hpp"

namespace headrace::graph {

PackAssignment::PackAssignment(const GraphCounts& counts, const PackLimits& limits)
    : limits_(limits) {
  const std::vector<std::int64_t> pack_of = pack(counts, limits);
  const std::int64_t count = std::ssize(pack_of);
  for (std::int64_t i = 0; i < count; ++i) graphs_.push_back({counts.nodes[i], counts.edges[i], i});
  const auto size_of = [](const Graph& graph) { return std::pair(graph.nodes, graph.edges); };
  std::ranges::stable_sort(graphs_, {}, size_of);

  std::int64_t rare = 0;
  for (auto first = graphs_.begin(); first != graphs_.end();) {
    const auto end = std::ranges::upper_bound(first, graphs_.end(), size_of(*first), {}, size_of);
    for (auto graph = first; graph != end; ++graph) {
      graph->size_class_start = first - graphs_.begin();
      graph->size_class_count = end - first;
    }
    if (end - first < 4) rare += end - first;
    first = end;
  }
  needs_variants_ = rare > count / 8;

  starts_.resize(count == 0 ? 1 : std::ranges::max(pack_of) + 2);
  for (const std::int64_t number : pack_of) ++starts_[number + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::int64_t> next = starts_;
  slots_.resize(count);
  for (std::int64_t rank = 0; rank < count; ++rank) {
    slots_[next[pack_of[graphs_[rank].index]]++] = rank;
  }
}

PackAssignment::Slots PackAssignment::shuffled(std::uint64_t variant) const {
  struct Location {
    std::int64_t slot, pack;
  };
  struct Slack {
    std::int64_t nodes, edges;
  };
  const std::int64_t count = std::ssize(graphs_);
  std::vector<Location> locations(count);
  std::vector<Slack> slack(packs(), {limits_.max_nodes, limits_.max_edges});
  for (std::int64_t number = 0; number < packs(); ++number) {
    for (std::int64_t slot = starts_[number]; slot < starts_[number + 1]; ++slot) {
      locations[slots_[slot]] = {slot, number};
      slack[number].nodes -= graphs_[slots_[slot]].nodes;
      slack[number].edges -= graphs_[slots_[slot]].edges;
    }
  }
  Random random{Key(variant)};
  for (std::int64_t attempt = 0; attempt < 32 * count; ++attempt) {
    // Graphs of near rank are likeliest to fit each other's packs, and distant ones mix best.
    const std::int64_t a = attempt % count;
    const std::int64_t b = (a + 1 + random.below(std::uint64_t{1} << random.below(10))) % count;
    Slack& of_a = slack[locations[a].pack];
    Slack& of_b = slack[locations[b].pack];
    const Slack growth{graphs_[b].nodes - graphs_[a].nodes, graphs_[b].edges - graphs_[a].edges};
    if (&of_a == &of_b || growth.nodes > of_a.nodes || -growth.nodes > of_b.nodes ||
        growth.edges > of_a.edges || -growth.edges > of_b.edges) {
      continue;
    }
    of_a = {of_a.nodes - growth.nodes, of_a.edges - growth.edges};
    of_b = {of_b.nodes + growth.nodes, of_b.edges + growth.edges};
    std::swap(locations[a], locations[b]);
  }
  Slots slots(count);
  for (std::int64_t rank = 0; rank < count; ++rank) slots[locations[rank].slot] = rank;
  return slots;
}

void PackAssignment::append(const Item& item, std::vector<Item>& graphs) const {
  const std::uint64_t variant = (Key(item.seed).bits() / 2 + item.epoch) % variants_.size();
  const Slots& slots =
      needs_variants_ ? variants_[variant].get([&] { return shuffled(variant); }) : slots_;
  const Key key(item.epoch_seed());
  for (std::int64_t slot = starts_[item.index]; slot < starts_[item.index + 1]; ++slot) {
    std::int64_t rank = slots[slot];
    if (const Graph& graph = graphs_[rank]; graph.size_class_count > 1) {
      const pipeline::Permutation order(graph.size_class_count, key.child(graph.size_class_start));
      rank = graph.size_class_start + order(rank - graph.size_class_start);
    }
    graphs.emplace_back(item).index = graphs_[rank].index;
  }
}

/// Hashes the packing itself, so a release that packs differently refuses an older loader state.
std::uint64_t PackAssignment::fingerprint() const {
  pipeline::Fingerprint print("mates");
  print.add_each(starts_);
  print.add_each(slots_);
  return print.bits();
}

}  // namespace headrace::graph
