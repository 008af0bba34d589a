// Vector bin packing, by a randomized greedy search. Each pack takes the largest graph left, then
// random graphs, then swaps with others until it has its quota of the scarcest resource. Random
// picks keep the remaining graphs representative, so the last packs fill as easily as the first.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "graph/pack_assignment.hpp"
#include "graph/random.hpp"

namespace headrace {
namespace {

/// Counts of the three resources. They are integers, which doubles hold exactly.
struct Load {
  double nodes = 0, edges = 0, graphs = 0;

  friend Load operator+(Load a, Load b) {
    return {a.nodes + b.nodes, a.edges + b.edges, a.graphs + b.graphs};
  }
  friend Load operator-(Load a, Load b) {
    return {a.nodes - b.nodes, a.edges - b.edges, a.graphs - b.graphs};
  }
  bool fits(Load capacity) const {
    return (nodes <= capacity.nodes) & (edges <= capacity.edges) & (graphs <= capacity.graphs);
  }
  /// A fractional lower bound on the number of packs of this capacity that the load needs.
  double packs(Load capacity) const {
    return std::max({nodes / capacity.nodes, edges / capacity.edges, graphs / capacity.graphs});
  }
};

struct Graph {
  double nodes, edges;
  std::int64_t index;

  Load load() const { return {nodes, edges, 1}; }
};

/// The load that a pack must take for the remaining graphs to need one pack fewer.
class Quota {
 public:
  Quota(Load left, Load capacity) {
    const double packs = left.packs(capacity);
    const auto set = [&](double Load::* axis) {
      target_.*axis = left.*axis / std::max(packs, 1.0);
      double scarcity = left.*axis / capacity.*axis / packs;
      for (int i = 0; i < 4; ++i) scarcity *= scarcity;
      weight_.*axis = scarcity / capacity.*axis;
    };
    set(&Load::nodes);
    set(&Load::edges);
    set(&Load::graphs);
  }

  /// How far `load` is below the quota, in packs. Only a nearly binding limit has much weight.
  double shortfall(Load load) const {
    const Load gap = target_ - load;
    return weight_.nodes * std::max(gap.nodes, 0.0) + weight_.edges * std::max(gap.edges, 0.0) +
           weight_.graphs * std::max(gap.graphs, 0.0);
  }

 private:
  Load target_, weight_;
};

/// Packs one block of graphs, which is small enough to stay in the processor's cache.
class Packer {
 public:
  Packer(std::vector<Graph> graphs, Load capacity, graph::Random& random)
      : graphs_(std::move(graphs)), capacity_(capacity), random_(random), pool_(graphs_.size()) {
    const auto bulk = [&](const Graph& g) {
      return g.nodes / capacity.nodes + g.edges / capacity.edges;
    };
    std::ranges::stable_sort(graphs_, std::greater{}, bulk);
    std::iota(pool_.begin(), pool_.end(), 0);
    place_ = pool_;
    for (const Graph& graph : graphs_) left_ = left_ + graph.load();
  }

  bool rest_fits_one_pack() const { return left_.fits(capacity_); }

  std::vector<Graph> rest() const {
    std::vector<Graph> graphs;
    graphs.reserve(pool_.size());
    for (const std::size_t rank : pool_) graphs.push_back(graphs_[rank]);
    return graphs;
  }

  void fill(std::int64_t number, std::vector<std::int64_t>& pack_of) {
    members_.clear();
    load_ = {};
    while (place_[largest_] == taken) ++largest_;
    add(largest_);
    for (int misses = 0; misses < 3 && !pool_.empty();) {
      const std::size_t rank = draw();
      if ((load_ + size(rank)).fits(capacity_)) {
        add(rank);
      } else {
        ++misses;
      }
    }
    const Quota quota(left_, capacity_);
    for (int i = 0; i < most_tries && !pool_.empty() && quota.shortfall(load_) > close_enough;
         ++i) {
      try_exchange(quota);
    }
    for (const std::size_t rank : members_) pack_of[graphs_[rank].index] = number;
    left_ = left_ - load_;
  }

 private:
  static constexpr std::size_t taken = -1;
  static constexpr int most_tries = 96;
  static constexpr double close_enough = 1e-3;
  static constexpr std::size_t most_members_tried = 12;

  Load size(std::size_t rank) const { return graphs_[rank].load(); }
  std::size_t draw() { return pool_[random_.below(pool_.size())]; }

  void add(std::size_t rank) {
    place_[pool_.back()] = place_[rank];
    pool_[place_[rank]] = pool_.back();
    pool_.pop_back();
    place_[rank] = taken;
    members_.push_back(rank);
    load_ = load_ + size(rank);
  }

  void give_back(std::size_t slot) {
    const std::size_t rank = members_[slot];
    members_.erase(members_.begin() + slot);
    place_[rank] = pool_.size();
    pool_.push_back(rank);
    load_ = load_ - size(rank);
  }

  /// Swaps one or two random graphs in for up to two members, unless the shortfall would grow. The
  /// first member always stays, or the large graphs would all be left for the last packs.
  void try_exchange(const Quota& quota) {
    const std::size_t first = draw();
    const std::size_t second = draw();
    struct {
      std::size_t slot = 0;
      int out = 0, in = 0;
    } best;
    double least = quota.shortfall(load_);
    const auto consider = [&](Load load, std::size_t slot, int out, int in) {
      if (!load.fits(capacity_)) return;
      const double shortfall = quota.shortfall(load);
      if (shortfall > least) return;
      least = shortfall;
      best = {slot, out, in};
    };
    const Load with_one = load_ + size(first);
    const Load with_two = with_one + size(second);
    const std::size_t count = members_.size();
    for (std::size_t slot = count - std::min(count - 1, most_members_tried); slot < count; ++slot) {
      const Load member = size(members_[slot]);
      consider(with_one - member, slot, 1, 1);
      if (second != first) consider(with_two - member, slot, 1, 2);
      if (slot + 1 < count) consider(with_one - member - size(members_[slot + 1]), slot, 2, 1);
    }
    consider(with_one, 0, 0, 1);
    for (int i = 0; i < best.out; ++i) give_back(best.slot);
    if (best.in > 0) add(first);
    if (best.in > 1) add(second);
  }

  /// Sorted largest first. The other lists hold ranks, which are positions in this list.
  std::vector<Graph> graphs_;
  Load capacity_;
  graph::Random& random_;
  std::vector<std::size_t> pool_;
  /// Each graph's position in `pool_`, or `taken`.
  std::vector<std::size_t> place_;
  std::size_t largest_ = 0;
  Load left_;
  std::vector<std::size_t> members_;
  Load load_;
};

/// Rounds a limit down to a multiple of the counts' gcd: undirected graphs have even edge counts.
double usable(std::int64_t limit, const std::vector<std::int64_t>& counts) {
  std::int64_t unit = 0;
  for (const std::int64_t count : counts) {
    if (unit == 0 || count % unit != 0) unit = std::gcd(unit, count);
    if (unit == 1) break;
  }
  return unit == 0 ? 1 : static_cast<double>(limit - limit % unit);
}

void require_counts(const GraphCounts& counts) {
  if (counts.nodes.size() != counts.edges.size()) {
    fail("there are {} node counts and {} edge counts; give one of each for every graph",
         counts.nodes.size(), counts.edges.size());
  }
  for (std::size_t i = 0; i < counts.nodes.size(); ++i) {
    const auto [low, high] = std::minmax(counts.nodes[i], counts.edges[i]);
    if (low < 0 || high > std::int64_t{1} << 36) {
      fail("graph {} has {} nodes and {} edges; a count must be from 0 to 2^36", i, counts.nodes[i],
           counts.edges[i]);
    }
  }
}

}  // namespace

void graph::require_fit(const GraphCounts& counts, const PackLimits& limits,
                        std::int64_t reserved) {
  require_counts(counts);
  const auto require = [](const char* noun, std::int64_t limit, std::int64_t least,
                          std::int64_t kept, const std::vector<std::int64_t>& sizes) {
    const char* why = kept > 0 ? ", since one is reserved for padding" : "";
    const auto largest = std::ranges::max_element(sizes);
    if (largest != sizes.end() && *largest > 0 && *largest + kept > limit) {
      fail("graph {} has {} {}, too many for max_{} = {}; raise that to at least {}{}",
           largest - sizes.begin(), *largest, noun, noun, limit, *largest + kept, why);
    }
    if (limit < least + kept) {
      fail("max_{} is {}; it must be at least {}{}", noun, limit, least + kept, why);
    }
  };
  require("nodes", limits.max_nodes, 1, reserved, counts.nodes);
  require("edges", limits.max_edges, 0, 0, counts.edges);
  require("graphs", limits.max_graphs, 1, reserved, {});
}

std::vector<std::int64_t> pack(const GraphCounts& counts, const PackLimits& limits) {
  graph::require_fit(counts, limits, 0);
  const std::size_t count = counts.nodes.size();
  if (count == 0) return {};
  const Load capacity{usable(limits.max_nodes, counts.nodes),
                      usable(limits.max_edges, counts.edges),
                      static_cast<double>(limits.max_graphs)};

  // The graphs are shuffled, so that every block has the same distribution of sizes.
  graph::Random random(Key(0));
  std::vector<Graph> graphs(count);
  Load total;
  for (std::size_t i = 0; i < count; ++i) {
    graphs[i] = {static_cast<double>(counts.nodes[i]), static_cast<double>(counts.edges[i]),
                 static_cast<std::int64_t>(i)};
    total = total + graphs[i].load();
    std::swap(graphs[i], graphs[random.below(i + 1)]);
  }
  const std::size_t blocks =
      std::max<std::size_t>(1, std::min<std::size_t>(count / 16384, total.packs(capacity) / 64));

  std::vector<std::int64_t> pack_of(count);
  std::int64_t packs = 0;
  std::vector<Graph> rest;
  for (std::size_t block = 0; block < blocks; ++block) {
    report_progress("packing", static_cast<double>(block) / static_cast<double>(blocks));
    rest.insert(rest.end(), graphs.begin() + count * block / blocks,
                graphs.begin() + count * (block + 1) / blocks);
    Packer packer(std::move(rest), capacity, random);
    while (!packer.rest_fits_one_pack()) packer.fill(packs++, pack_of);
    rest = packer.rest();
  }
  for (const Graph& graph : rest) pack_of[graph.index] = packs;
  return pack_of;
}

PackLimits suggest_pack_limits(const GraphCounts& counts, std::optional<std::int64_t> max_nodes) {
  require_counts(counts);
  if (counts.nodes.empty()) fail("there are no graphs to suggest limits for");
  if (max_nodes && (*max_nodes < 1 || *max_nodes > INT32_MAX)) {
    fail("max_nodes is {}; it must be from 1 to {}", *max_nodes, INT32_MAX);
  }
  const auto sum = [](const auto& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), 0.0);
  };
  const std::int64_t largest = std::max<std::int64_t>(1, std::ranges::max(counts.nodes));
  const auto ten =
      static_cast<std::int64_t>(10 * sum(counts.nodes) / static_cast<double>(counts.nodes.size()));
  const std::int64_t usual = std::bit_ceil<std::uint64_t>(std::max(ten, largest) + 1) - 1;
  const std::int64_t nodes = std::max(max_nodes.value_or(usual), largest);
  const double share = static_cast<double>(nodes) / std::max(sum(counts.nodes), 1.0);
  const std::int64_t edges = 2 * std::llround(std::ceil(share * sum(counts.edges) / 2));
  // A slot for a graph costs little, and a few spare slots let small graphs fill the gaps.
  const double graphs = 1.2 * share * static_cast<double>(counts.nodes.size());
  return {nodes, std::max(edges, std::ranges::max(counts.edges)),
          std::max<std::int64_t>(1, std::llround(std::ceil(graphs)))};
}

}  // namespace headrace
