// Packs are filled one at a time: the largest graph left, then random ones, then exchanges with
// other random ones until the pack has its share of whatever is scarce. Random draws leave the rest
// as varied as the whole, so the last packs are as easy to fill as the first.

#include "graph/packer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "graph/random.hpp"

namespace headrace {
namespace {

/// Whole numbers, which doubles hold exactly.
struct Load {
  double nodes = 0, edges = 0, graphs = 0;

  friend Load operator+(Load a, Load b) {
    return {a.nodes + b.nodes, a.edges + b.edges, a.graphs + b.graphs};
  }
  friend Load operator-(Load a, Load b) {
    return {a.nodes - b.nodes, a.edges - b.edges, a.graphs - b.graphs};
  }
  bool fits(Load room) const {
    return (nodes <= room.nodes) & (edges <= room.edges) & (graphs <= room.graphs);
  }
  /// The fewest packs of that room that could hold it, as a fraction.
  double packs(Load room) const {
    return std::max({nodes / room.nodes, edges / room.edges, graphs / room.graphs});
  }
};

struct Graph {
  double nodes, edges;
  std::int64_t index;

  Load load() const { return {nodes, edges, 1}; }
};

/// What a pack must take for the rest to need one pack fewer.
class Share {
 public:
  Share(Load left, Load room) {
    const double packs = left.packs(room);
    const auto set = [&](double Load::* axis) {
      quota_.*axis = left.*axis / std::max(packs, 1.0);
      double scarcity = left.*axis / room.*axis / packs;
      for (int i = 0; i < 4; ++i) scarcity *= scarcity;
      price_.*axis = scarcity / room.*axis;
    };
    set(&Load::nodes);
    set(&Load::edges);
    set(&Load::graphs);
  }

  /// In packs. A limit counts for little unless it is about to decide their number.
  double shortfall(Load load) const {
    const Load gap = quota_ - load;
    return price_.nodes * std::max(gap.nodes, 0.0) + price_.edges * std::max(gap.edges, 0.0) +
           price_.graphs * std::max(gap.graphs, 0.0);
  }

 private:
  Load quota_, price_;
};

/// Packs graphs that are few enough to stay in the processor's cache.
class Packer {
 public:
  Packer(std::vector<Graph> graphs, Load room, graph::Random& random)
      : graphs_(std::move(graphs)), room_(room), random_(random), pool_(graphs_.size()) {
    const auto bulk = [&](const Graph& g) { return g.nodes / room.nodes + g.edges / room.edges; };
    std::ranges::stable_sort(graphs_, std::greater{}, bulk);
    std::iota(pool_.begin(), pool_.end(), 0);
    place_ = pool_;
    for (const Graph& graph : graphs_) left_ = left_ + graph.load();
  }

  bool rest_fits_one_pack() const { return left_.fits(room_); }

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
      if ((load_ + size(rank)).fits(room_)) {
        add(rank);
      } else {
        ++misses;
      }
    }
    const Share share(left_, room_);
    for (int i = 0; i < most_tries && !pool_.empty() && share.shortfall(load_) > close_enough;
         ++i) {
      try_exchange(share);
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

  /// Takes one or two random graphs for none, one or two members, if that does no harm. The first
  /// member stays, or the large graphs would all be left for the end.
  void try_exchange(const Share& share) {
    const std::size_t first = draw();
    const std::size_t second = draw();
    struct {
      std::size_t slot = 0;
      int out = 0, in = 0;
    } best;
    double least = share.shortfall(load_);
    const auto consider = [&](Load load, std::size_t slot, int out, int in) {
      if (!load.fits(room_)) return;
      const double shortfall = share.shortfall(load);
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

  /// Largest first. The other lists hold ranks in this one.
  std::vector<Graph> graphs_;
  Load room_;
  graph::Random& random_;
  std::vector<std::size_t> pool_;
  /// Where each graph is in the pool.
  std::vector<std::size_t> place_;
  std::size_t largest_ = 0;
  Load left_;
  std::vector<std::size_t> members_;
  Load load_;
};

/// The part of a limit that can be filled. Undirected graphs never fill an odd one for edges.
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
  const Load room{usable(limits.max_nodes, counts.nodes), usable(limits.max_edges, counts.edges),
                  static_cast<double>(limits.max_graphs)};

  // Shuffled, so that every block is like the whole.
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
      std::max<std::size_t>(1, std::min<std::size_t>(count / 16384, total.packs(room) / 64));

  std::vector<std::int64_t> pack_of(count);
  std::int64_t packs = 0;
  std::vector<Graph> rest;
  for (std::size_t block = 0; block < blocks; ++block) {
    report_progress("packing", static_cast<double>(block) / static_cast<double>(blocks));
    rest.insert(rest.end(), graphs.begin() + count * block / blocks,
                graphs.begin() + count * (block + 1) / blocks);
    Packer packer(std::move(rest), room, random);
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
  // A graph's place costs little, and a few spare ones let small graphs fill the gaps.
  const double graphs = 1.2 * share * static_cast<double>(counts.nodes.size());
  return {nodes, std::max(edges, std::ranges::max(counts.edges)),
          std::max<std::int64_t>(1, std::llround(std::ceil(graphs)))};
}

}  // namespace headrace
