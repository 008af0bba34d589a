#include "graph/pack_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/visit_dtype.hpp"
#include "graph/join.hpp"

namespace headrace::graph {
namespace {

/// Lays out the rows of one level (nodes, edges or graphs) in padded packs of `capacity` rows.
struct LevelLayout {
  /// The first row of each graph, and the end.
  std::span<const std::int64_t> rows;
  /// The first graph of each pack, and the end.
  std::span<const std::int64_t> packs;
  std::int64_t capacity;

  std::int64_t count() const { return std::ssize(packs) - 1; }
  std::int64_t first(std::int64_t pack) const { return rows[packs[pack]]; }
  std::int64_t used(std::int64_t pack) const { return first(pack + 1) - first(pack); }

  /// One number a row: `fill(pack, to)` writes a pack's real rows, and the rest get `padding`.
  template <class T, class Fill>
  Array numbers(T padding, const Fill& fill) const {
    Array array(dtype_of<T>(), {count(), capacity});
    T* to = array.values<T>().data();
    for (std::int64_t pack = 0; pack < count(); ++pack, to += capacity) {
      fill(pack, to);
      std::fill(to + used(pack), to + capacity, padding);
    }
    return array;
  }

  Array mask() const {
    return numbers(false, [&](std::int64_t pack, bool* to) { std::fill_n(to, used(pack), true); });
  }

  Array graph_numbers(std::int32_t padding) const {
    return numbers(padding, [&](std::int64_t pack, std::int32_t* to) {
      for (std::int64_t graph = packs[pack]; graph < packs[pack + 1]; ++graph) {
        to = std::fill_n(to, rows[graph + 1] - rows[graph], graph - packs[pack]);
      }
    });
  }

  Array padded(std::string_view name, const Array& column) const {
    if (column.shape()[0] != rows.back()) {
      fail("'{}' has {} rows where {} were due; a column needs a row for each node, edge or graph",
           name, column.shape()[0], rows.back());
    }
    Array::Extents shape = column.shape();
    shape[0] = capacity;
    shape.insert(shape.begin(), count());
    if (rows.back() == count() * capacity) return column.reshaped(std::move(shape));
    Array array(column.dtype(), std::move(shape));
    const std::size_t bytes = row_size(column) * size_of(column.dtype());
    const auto* from = static_cast<const char*>(column.data());
    auto* to = static_cast<char*>(array.data());
    for (std::int64_t pack = 0; pack < count(); ++pack) {
      to = std::copy_n(from + first(pack) * bytes, used(pack) * bytes, to);
      to = std::fill_n(to, (capacity - used(pack)) * bytes, 0);
    }
    return array;
  }
};

Array one_hot(const Array& numbers, std::int64_t depth) {
  Array array(DType::float32, {numbers.shape()[0], numbers.shape()[1], depth});
  std::ranges::fill(array.values<float>(), 0.0F);
  float* row = array.values<float>().data();
  for (const std::int32_t number : numbers.values<std::int32_t>()) {
    row[number] = 1;
    row += depth;
  }
  return array;
}

/// Adds labels, their mask and the weights. A graph has weight 1 if it has any label, else 0.
void add_labels(Batch& packs, Array labels, const Array& graph_mask) {
  const std::span real = graph_mask.values<bool>();
  const std::size_t tasks = labels.size() / real.size();
  labels =
      labels.reshaped({labels.shape()[0], labels.shape()[1], static_cast<std::int64_t>(tasks)});
  const Array mask(DType::boolean, labels.shape());
  const Array weights(labels.dtype(), graph_mask.shape());
  visit_dtype(labels.dtype(), [&]<class T>(T zero) {
    const std::span values = labels.values<T>();
    const std::span known = mask.values<bool>();
    const std::span weight = weights.values<T>();
    std::ranges::fill(weight, zero);
    for (std::size_t i = 0; i < values.size(); ++i) {
      known[i] = real[i / tasks] && !std::isnan(static_cast<double>(values[i]));
      if (known[i]) {
        weight[i / tasks] = 1;
      } else {
        values[i] = zero;
      }
    }
  });
  packs.set("ground_truth", labels);
  packs.set("label_mask", mask);
  packs.set("sample_weights", weights);
}

}  // namespace

Batch PackLayout::lay_out(const Batch& joined, std::span<const Item> items,
                          std::span<const std::int64_t> starts) const {
  const std::vector<std::int64_t> edge_rows = edge_starts(joined);
  std::vector<std::int64_t> graph_rows(items.size() + 1);
  std::iota(graph_rows.begin(), graph_rows.end(), 0);
  const std::array<LevelLayout, 3> levels{{
      {joined.at("ptr").values<std::int64_t>(), starts, shape.max_nodes},
      {edge_rows, starts, shape.max_edges},
      {graph_rows, starts, shape.max_graphs},
  }};
  const LevelLayout& nodes = levels[0];
  const LevelLayout& edges = levels[1];
  const LevelLayout& graphs = levels[2];
  for (std::int64_t pack = 0; pack < nodes.count(); ++pack) {
    if (nodes.used(pack) > nodes.capacity - reserved || edges.used(pack) > edges.capacity) {
      fail(
          "its graphs have grown to {} nodes and {} edges since they were packed; pack only graphs "
          "whose sizes are the same for every seed and epoch",
          nodes.used(pack), edges.used(pack));
    }
  }

  const std::span ends = joined.at("edge_index").values<std::int64_t>();
  const auto last_node = static_cast<std::int32_t>(shape.max_nodes - 1);
  const auto last_graph = static_cast<std::int32_t>(shape.max_graphs - 1);
  const auto ends_from = [&](const std::int64_t* all) {
    return edges.numbers(last_node, [&](std::int64_t pack, std::int32_t* to) {
      std::transform(all + edges.first(pack), all + edges.first(pack + 1), to,
                     [first = nodes.first(pack)](std::int64_t node) { return node - first; });
    });
  };
  const auto encoded = [&](const Array& numbers, std::int64_t depth) {
    return dense ? one_hot(numbers, depth) : numbers;
  };
  Batch packs;
  packs.set("nodes", nodes.padded("x", joined.at("x")));
  packs.set("edges", Array(DType::float32, {edges.count(), edges.capacity, 0}));
  packs.set("receivers", encoded(ends_from(ends.data() + ends.size() / 2), nodes.capacity));
  packs.set("senders", encoded(ends_from(ends.data()), nodes.capacity));
  packs.set("node_graph_idx", encoded(nodes.graph_numbers(last_graph), graphs.capacity));
  packs.set("edge_graph_idx", edges.graph_numbers(last_graph));
  packs.set("node_mask", nodes.mask());
  packs.set("edge_mask", edges.mask());
  packs.set("graph_mask", graphs.mask());
  packs.set("graph_ids", graphs.numbers(std::int64_t{-1}, [&](std::int64_t pack, std::int64_t* to) {
    for (std::int64_t i = starts[pack]; i < starts[pack + 1]; ++i) *to++ = items[i].index;
  }));
  packs.set("sample_weights", packs.at("graph_mask").as(DType::float32));
  for (const auto& [name, level] : columns) {
    if (name == "x") continue;
    const Array column = levels[static_cast<int>(level)].padded(name, joined.at(name));
    if (name == "y" && level == Level::graph) {
      add_labels(packs, column, packs.at("graph_mask"));
    } else if (name == "edge_attr") {
      packs.set("edges", column);
    } else if (packs.find(name) == nullptr) {
      packs.set(name, column);
    } else {
      fail("the graphs have a column '{}', and packs add one of that name; rename it", name);
    }
  }
  return packs;
}

void clear_packs(const Batch& packs, std::span<const bool> real, const std::string& prefix) {
  for (const std::string_view name :
       {"node_mask", "edge_mask", "graph_mask", "label_mask", "sample_weights", "graph_ids"}) {
    const Array* array = packs.find(prefix + std::string(name));  // A map may have dropped it.
    if (array == nullptr) continue;
    const std::size_t row = array->size() / real.size();
    visit_dtype(array->dtype(), [&]<class T>(T) {
      for (std::size_t pack = 0; pack < real.size(); ++pack) {
        if (real[pack]) continue;
        std::ranges::fill(array->values<T>().subspan(pack * row, row),
                          static_cast<T>(name == "graph_ids" ? -1 : 0));
      }
    });
  }
}

}  // namespace headrace::graph
