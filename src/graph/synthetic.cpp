#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/fail.hpp"
#include "graph/join.hpp"
#include "graph/random.hpp"
#include "headrace/graphs.hpp"
#include "pipeline/fingerprint.hpp"

namespace headrace {
namespace {

using graph::Random;

void require_size(const GraphSize& size) {
  if (size.nodes < 1 || size.nodes > 1 << 30) {
    fail("a graph cannot have {} nodes; nodes_per_graph must be from 1 to 2^30", size.nodes);
  }
  const std::int64_t least = 2 * (size.nodes - 1);
  const std::int64_t most = std::min<std::int64_t>(size.nodes * (size.nodes - 1), INT32_MAX - 1);
  if (size.edges % 2 != 0 || size.edges < least || size.edges > most) {
    fail(
        "a graph of {} nodes cannot have {} edges; edges_per_graph counts both directions and "
        "includes a chain through all nodes, so it must be even and from {} to {}",
        size.nodes, size.edges, least, most);
  }
  if (!std::isfinite(size.weight) || size.weight < 0) {
    fail("a size has the weight {}; it must be finite and not negative", size.weight);
  }
}

/// Draws categorical features. Several share one 64-bit random word, with a bias below 2^-32.
class Features {
 public:
  Features(const char* owner, const std::vector<std::int64_t>& categories,
           std::optional<std::int64_t> wanted) {
    const std::int64_t count = wanted.value_or(std::ssize(categories));
    if (count < 0 || count > 1 << 20) {
      fail("there cannot be {} {} features; the count must be from 0 to 2^20", count, owner);
    }
    if (count > 0 && categories.empty()) fail("{}_categories is empty; give a count", owner);
    std::uint64_t outcomes = 1;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t bound = categories[i % categories.size()];
      if (bound < 1 || bound > INT32_MAX) {
        fail("{}_categories holds {}; each must be from 1 to {}", owner, bound, INT32_MAX);
      }
      outcomes *= bound;
      if (outcomes > std::uint64_t{1} << 32) {
        word_ends_.push_back(i);
        outcomes = bound;
      }
      bounds_.push_back(bound);
    }
    word_ends_.push_back(count);
  }

  std::int64_t width() const { return std::ssize(bounds_); }
  const std::vector<std::uint64_t>& bounds() const { return bounds_; }

  /// Fills `rows` groups of `copies` equal rows, and returns their end.
  template <int copies>
  std::int32_t* draw(Random& random, std::int64_t rows, std::int32_t* to) const {
    const std::size_t width = bounds_.size();
    const std::uint64_t* bounds = bounds_.data();
    Random local = random;  // A local copy can stay in a register.
    std::size_t begin = 0;
    for (const std::size_t end : word_ends_) {
      for (std::int64_t row = 0; row < rows; ++row) {
        std::int32_t* values = to + row * copies * width;
        std::uint64_t fraction = local.word();
        for (std::size_t i = begin; i < end; ++i) {
          const auto value = static_cast<std::int32_t>(Random::take_digit(fraction, bounds[i]));
          for (int copy = 0; copy < copies; ++copy) values[copy * width + i] = value;
        }
      }
      begin = end;
    }
    random = local;
    return to + rows * copies * width;
  }

 private:
  std::vector<std::uint64_t> bounds_;
  std::vector<std::size_t> word_ends_;
};

/// `count` distinct numbers below `bound`, by Floyd's algorithm (Bentley and Floyd 1987).
void choose(Random& random, std::int64_t count, std::int64_t bound,
            std::vector<std::int64_t>& chosen) {
  chosen.clear();
  std::unordered_set<std::int64_t> seen;
  const auto is_new = [&](std::int64_t number) {
    return count <= 128 ? std::ranges::count(chosen, number) == 0 : seen.insert(number).second;
  };
  for (std::int64_t top = bound - count; top < bound; ++top) {
    auto number = static_cast<std::int64_t>(random.below(top + 1));
    if (!is_new(number) && is_new(top)) number = top;
    chosen.push_back(number);
  }
}

/// The node pairs that are not on the chain are numbered (0, 2), (0, 3), (1, 3), (0, 4) and so on.
std::pair<std::int64_t, std::int64_t> pair_numbered(std::int64_t number) {
  auto row = static_cast<std::int64_t>(std::sqrt(2 * static_cast<double>(number))) + 1;
  while (row * (row + 1) / 2 > number) --row;
  return {number - row * (row + 1) / 2, row + 2};
}

class SyntheticGraphs final : public graph::GraphSource {
 public:
  explicit SyntheticGraphs(SyntheticOptions options)
      : GraphSource(options.num_graphs),
        key_(options.seed),
        sizes_(std::move(options.sizes)),
        nodes_("node", options.node_categories, options.node_features),
        edges_("edge", options.edge_categories, options.edge_features) {
    double total = 0;
    for (const GraphSize& size : sizes_) {
      require_size(size);
      cumulative_.push_back(total += size.weight);
    }
    if (!(total > 0) || !std::isfinite(total)) {
      fail("the weights of the sizes sum to {}; give at least one size a positive weight", total);
    }
    for (double& fraction : cumulative_) fraction /= total;
  }

  Batch gather(std::span<const Item> items) const override {
    std::vector<std::pair<Random, const GraphSize*>> graphs;
    graphs.reserve(items.size());
    std::vector<std::int64_t> starts(items.size() + 1);
    std::int64_t edges = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      Random random(key_.child(items[i].index));
      const double fraction = static_cast<double>(random.word() >> 11) * 0x1p-53;
      const auto& size =
          sizes_[std::ranges::upper_bound(cumulative_, fraction) - cumulative_.begin()];
      graphs.emplace_back(random, &size);
      starts[i + 1] = starts[i] + size.nodes;
      edges += size.edges;
    }

    Batch joined;
    const auto add = [&]<class T>(T, const char* name, Array::Extents shape) {
      const Array array(dtype_of<T>(), std::move(shape));
      joined.set(name, array);
      return array.values<T>().data();
    };
    std::int32_t* x = add(std::int32_t{}, "x", {starts.back(), nodes_.width()});
    std::int64_t* senders = add(std::int64_t{}, "edge_index", {2, edges});
    std::int32_t* edge_attr = add(std::int32_t{}, "edge_attr", {edges, edges_.width()});
    std::int32_t* y = add(std::int32_t{}, "y", {std::ssize(items), 1});
    const auto link = [&](std::int64_t a, std::int64_t b) {
      senders[0] = senders[edges + 1] = a;
      senders[1] = senders[edges] = b;
      senders += 2;
    };
    std::vector<std::int64_t> chosen;
    for (std::size_t i = 0; i < graphs.size(); ++i) {
      auto& [random, size] = graphs[i];
      const std::int64_t first = starts[i];
      const std::int64_t chain = size->nodes - 1;
      y[i] = static_cast<std::int32_t>(random.below(2));
      for (std::int64_t node = first; node < first + chain; ++node) link(node, node + 1);
      choose(random, size->edges / 2 - chain, chain * (chain - 1) / 2, chosen);
      for (const std::int64_t number : chosen) {
        const auto [low, high] = pair_numbered(number);
        link(first + low, first + high);
      }
      x = nodes_.draw<1>(random, size->nodes, x);
      edge_attr = edges_.draw<2>(random, size->edges / 2, edge_attr);
    }
    graph::add_membership(joined, starts);
    return joined;
  }

  std::uint64_t fingerprint() const override {
    pipeline::Fingerprint print("synthetic graphs", traits().size, key_.bits());
    for (const GraphSize& size : sizes_) {
      print.add(pipeline::Fingerprint(size.nodes, size.edges, size.weight).bits());
    }
    print.add_each(nodes_.bounds());
    print.add_each(edges_.bounds());
    return print.bits();
  }

 private:
  Key key_;
  std::vector<GraphSize> sizes_;
  /// The cumulative distribution of `sizes_`. Its last entry is exactly 1.
  std::vector<double> cumulative_;
  Features nodes_, edges_;
};

}  // namespace

Source synthetic_graphs(SyntheticOptions options) {
  if (options.num_graphs < 0) fail("num_graphs is {}; it cannot be negative", options.num_graphs);
  return Source(std::make_shared<SyntheticGraphs>(std::move(options)));
}

}  // namespace headrace
