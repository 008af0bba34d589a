#include "graph/pack_mates.hpp"

#include <algorithm>
#include <numeric>

#include "graph/random.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/permutation.hpp"

namespace headrace::graph {

PackMates::PackMates(const GraphCounts& counts, const PackLimits& limits) : limits_(limits) {
  const std::vector<std::int64_t> pack_of = pack(counts, limits);
  const std::int64_t count = std::ssize(pack_of);
  for (std::int64_t i = 0; i < count; ++i) graphs_.push_back({counts.nodes[i], counts.edges[i], i});
  const auto size_of = [](const Graph& graph) { return std::pair(graph.nodes, graph.edges); };
  std::ranges::stable_sort(graphs_, {}, size_of);

  std::int64_t rare = 0;
  for (auto first = graphs_.begin(); first != graphs_.end();) {
    const auto end = std::ranges::upper_bound(first, graphs_.end(), size_of(*first), {}, size_of);
    for (auto graph = first; graph != end; ++graph) {
      graph->first_twin = first - graphs_.begin();
      graph->twins = end - first;
    }
    if (end - first < 4) rare += end - first;
    first = end;
  }
  needs_variants_ = rare > count / 8;

  starts_.resize(count == 0 ? 1 : std::ranges::max(pack_of) + 2);
  for (const std::int64_t number : pack_of) ++starts_[number + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::int64_t> next = starts_;
  seating_.resize(count);
  for (std::int64_t rank = 0; rank < count; ++rank) {
    seating_[next[pack_of[graphs_[rank].index]]++] = rank;
  }
}

PackMates::Seating PackMates::reseated(std::uint64_t variant) const {
  struct Seat {
    std::int64_t place, pack;
  };
  struct Room {
    std::int64_t nodes, edges;
  };
  const std::int64_t count = std::ssize(graphs_);
  std::vector<Seat> seats(count);
  std::vector<Room> rooms(packs(), {limits_.max_nodes, limits_.max_edges});
  for (std::int64_t number = 0; number < packs(); ++number) {
    for (std::int64_t place = starts_[number]; place < starts_[number + 1]; ++place) {
      seats[seating_[place]] = {place, number};
      rooms[number].nodes -= graphs_[seating_[place]].nodes;
      rooms[number].edges -= graphs_[seating_[place]].edges;
    }
  }
  Random random{Key(variant)};
  for (std::int64_t attempt = 0; attempt < 32 * count; ++attempt) {
    // Near ranks fit most often, and far ones mix best.
    const std::int64_t a = attempt % count;
    const std::int64_t b = (a + 1 + random.below(std::uint64_t{1} << random.below(10))) % count;
    Room& of_a = rooms[seats[a].pack];
    Room& of_b = rooms[seats[b].pack];
    const Room growth{graphs_[b].nodes - graphs_[a].nodes, graphs_[b].edges - graphs_[a].edges};
    if (&of_a == &of_b || growth.nodes > of_a.nodes || -growth.nodes > of_b.nodes ||
        growth.edges > of_a.edges || -growth.edges > of_b.edges) {
      continue;
    }
    of_a = {of_a.nodes - growth.nodes, of_a.edges - growth.edges};
    of_b = {of_b.nodes + growth.nodes, of_b.edges + growth.edges};
    std::swap(seats[a], seats[b]);
  }
  Seating seating(count);
  for (std::int64_t rank = 0; rank < count; ++rank) seating[seats[rank].place] = rank;
  return seating;
}

void PackMates::append(const Item& item, std::vector<Item>& graphs) const {
  const std::uint64_t variant = (Key(item.seed).bits() / 2 + item.epoch) % variants_.size();
  const Seating& seating =
      needs_variants_ ? variants_[variant].get([&] { return reseated(variant); }) : seating_;
  const Key key(item.epoch_seed());
  for (std::int64_t place = starts_[item.index]; place < starts_[item.index + 1]; ++place) {
    std::int64_t rank = seating[place];
    if (const Graph& graph = graphs_[rank]; graph.twins > 1) {
      const pipeline::Permutation order(graph.twins, key.child(graph.first_twin));
      rank = graph.first_twin + order(rank - graph.first_twin);
    }
    graphs.emplace_back(item).index = graphs_[rank].index;
  }
}

/// It covers the packing itself, so a release that packs otherwise refuses an older loader's state.
std::uint64_t PackMates::fingerprint() const {
  pipeline::Fingerprint print("mates");
  print.add_each(starts_);
  print.add_each(seating_);
  return print.bits();
}

}  // namespace headrace::graph
