#include "graph/join.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/progress.hpp"

namespace headrace {
namespace graph {
namespace {

void require_graph(const Batch& item) {
  const Array* x = item.find("x");
  const Array* edges = item.find("edge_index");
  if (x == nullptr || edges == nullptr || x->shape().empty()) {
    fail("a graph needs 'x', with a row for each node, and 'edge_index'; this item has {}",
         fmt::join(item.names(), ", "));
  }
  if (edges->shape().size() != 2 || edges->shape()[0] != 2) {
    fail("edge_index must have the shape (2, edges), not ({})", fmt::join(edges->shape(), ", "));
  }
  const std::int64_t nodes = x->shape()[0];
  for (const auto& [name, array] : item) {
    if (is_membership(name)) fail("a graph has a column '{}', which joining adds; rename it", name);
    if (!holds_node_numbers(name)) continue;
    if (array.dtype() != DType::int64) {
      fail("'{}' holds node numbers, so it must be int64, not {}", name, name_of(array.dtype()));
    }
    for (const std::int64_t node : array.values<std::int64_t>()) {
      if (node < 0 || node >= nodes) {
        fail("'{}' names node {}, in a graph of {} nodes", name, node, nodes);
      }
    }
  }
}

void offset_node_numbers(const Array& joined, std::span<const Array> parts,
                         std::span<const std::int64_t> node_starts) {
  const std::span numbers = joined.values<std::int64_t>();
  for (auto at = numbers.begin(); at != numbers.end();) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      for (const auto end = at + parts[i].shape().back(); at != end; ++at) *at += node_starts[i];
    }
  }
}

}  // namespace

Array concatenate(std::string_view name, std::span<const Array> parts) {
  const Array& first = parts.front();
  const std::size_t axis = holds_node_numbers(name) ? first.shape().size() - 1 : 0;
  Array::Extents shape = first.shape();
  std::int64_t length = 0;
  for (const Array& part : parts) {
    if (part.shape().size() == shape.size()) shape[axis] = part.shape()[axis];
    if (part.dtype() != first.dtype() || part.shape() != shape) {
      fail("'{}' is {} of shape ({}) in one graph and {} of shape ({}) in another; make them alike",
           name, name_of(first.dtype()), fmt::join(first.shape(), ", "), name_of(part.dtype()),
           fmt::join(part.shape(), ", "));
    }
    length += shape[axis];
  }
  shape[axis] = length;
  const std::size_t lines =
      std::accumulate(shape.begin(), shape.begin() + axis, std::size_t{1}, std::multiplies{});
  Array whole(first.dtype(), std::move(shape));
  auto* to = static_cast<std::byte*>(whole.data());
  for (std::size_t line = 0; line < lines; ++line) {
    for (const Array& part : parts) {
      const std::size_t bytes = part.size_bytes() / lines;
      to = std::copy_n(static_cast<const std::byte*>(part.data()) + line * bytes, bytes, to);
    }
  }
  return whole;
}

Batch join(std::span<const Batch> graphs) {
  std::vector<std::int64_t> starts{0};
  for (const Batch& graph : graphs) {
    require_graph(graph);
    if (graph.size() != graphs.front().size()) {
      fail("one graph has the columns {}, and another has {}; make them alike",
           fmt::join(graph.names(), ", "), fmt::join(graphs.front().names(), ", "));
    }
    starts.push_back(starts.back() + graph.at("x").shape()[0]);
  }
  Batch joined;
  std::vector<Array> parts(graphs.size());
  for (const Batch::Entry& entry : graphs.front()) {
    std::ranges::transform(graphs, parts.begin(), [&](const Batch& graph) {
      const Array& part = graph.at(entry.name);
      return part.shape().empty() ? part.reshaped({1}) : part;
    });
    Array whole = concatenate(entry.name, parts);
    if (holds_node_numbers(entry.name)) offset_node_numbers(whole, parts, starts);
    joined.set(entry.name, std::move(whole));
  }
  add_membership(joined, starts);
  return joined;
}

Batch gather(const Source& graphs, std::span<const Item> items, const WarningHandler& on_warning) {
  const Source::Impl& impl = graphs.impl();
  if (impl.traits().ragged && impl.traits().gathers) return impl.gather(items);
  std::vector<Batch> fetched;
  fetched.reserve(items.size());
  for (const Item& item : items) fetched.push_back(graphs.fetch(item, on_warning));
  return join(fetched);
}

void for_each_chunk(const Source& graphs, const std::function<void(const Batch&)>& visit) {
  std::vector<Item> items;
  std::int64_t chunk = 1;
  for (std::int64_t done = 0; done < graphs.size();) {
    report_progress("loading", static_cast<double>(done) / static_cast<double>(graphs.size()));
    items.resize(std::min(chunk, graphs.size() - done));
    for (Item& item : items) item.index = done++;
    const Batch joined = gather(graphs, items);
    visit(joined);
    const std::size_t size = joined.at("batch").size() + joined.at("edge_index").size();
    chunk = std::clamp<std::int64_t>(32768 * items.size() / (size + 1), 1, 2 * chunk);
  }
}

void add_membership(Batch& joined, std::span<const std::int64_t> node_starts) {
  Array batch(DType::int64, {node_starts.back()});
  std::int64_t* graph_of = batch.values<std::int64_t>().data();
  for (std::size_t i = 0; i + 1 < node_starts.size(); ++i) {
    std::fill(graph_of + node_starts[i], graph_of + node_starts[i + 1], i);
  }
  joined.set("batch", std::move(batch));
  joined.set("ptr", Array::copy_of(node_starts, {std::ssize(node_starts)}));
}

std::vector<std::int64_t> edge_starts(const Batch& joined) {
  const std::span ends = joined.at("edge_index").values<std::int64_t>();
  const std::span senders = ends.first(ends.size() / 2);
  std::vector<std::int64_t> starts;
  auto at = senders.begin();
  for (const std::int64_t first_node : joined.at("ptr").values<std::int64_t>()) {
    at = std::find_if(at, senders.end(), [&](std::int64_t node) { return node >= first_node; });
    starts.push_back(at - senders.begin());
  }
  return starts;
}

void append_counts(const Batch& joined, GraphCounts& counts) {
  const std::span node_at = joined.at("ptr").values<std::int64_t>();
  const std::vector<std::int64_t> edge_at = edge_starts(joined);
  for (std::size_t i = 1; i < node_at.size(); ++i) {
    counts.nodes.push_back(node_at[i] - node_at[i - 1]);
    counts.edges.push_back(edge_at[i] - edge_at[i - 1]);
  }
}

Batch GraphSource::fetch(const Item& item) const {
  Batch graph;
  for (const auto& [name, array] : gather({&item, 1})) {
    if (!is_membership(name)) graph.set(name, array);
  }
  return graph;
}

}  // namespace graph

GraphCounts count_graphs(const Source& graphs) {
  GraphCounts counts;
  graph::for_each_chunk(graphs, [&](const Batch& joined) { graph::append_counts(joined, counts); });
  return counts;
}

Batch graphs_to_arrays(const Source& graphs) {
  GraphCounts counts;
  std::vector<Batch> chunks;
  graph::for_each_chunk(graphs, [&](const Batch& joined) {
    graph::append_counts(joined, counts);
    const std::span graph_of = joined.at("batch").values<std::int64_t>();
    const std::span starts = joined.at("ptr").values<std::int64_t>();
    for (const auto& [name, array] : joined) {
      if (!graph::holds_node_numbers(name)) continue;
      for (std::int64_t& node : array.values<std::int64_t>()) node -= starts[graph_of[node]];
    }
    chunks.push_back(joined);
  });
  if (chunks.empty()) fail("the source has no graphs");

  Batch arrays;
  arrays.set("node_counts", Array::copy_of<std::int64_t>(counts.nodes, {graphs.size()}));
  arrays.set("edge_counts", Array::copy_of<std::int64_t>(counts.edges, {graphs.size()}));
  std::vector<Array> parts(chunks.size());
  for (const std::string& name : chunks.front().names()) {
    if (graph::is_membership(name)) continue;
    std::ranges::transform(chunks, parts.begin(), [&](const Batch& c) { return c.at(name); });
    arrays.set(name, graph::concatenate(name, parts));
  }
  return arrays;
}

}  // namespace headrace
