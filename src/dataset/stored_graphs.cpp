#include "dataset/stored_graphs.hpp"

#include <algorithm>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "graph/join.hpp"
#include "pipeline/fingerprint.hpp"

namespace headrace::dataset {
namespace {

/// Graphs of points, whose labels and positions have a row for each node.
class StoredPointGraphs final : public Source::Impl {
 public:
  StoredPointGraphs(Source graphs, Batch columns, std::vector<std::int64_t> node_starts)
      : Impl({.size = graphs.size(), .ragged = true}),
        graphs_(std::move(graphs)),
        columns_(std::move(columns)),
        node_starts_(std::move(node_starts)) {}

  Batch fetch(const Item& item) const override {
    Batch graph = graphs_.impl().fetch(item);
    for (const auto& [name, array] : columns_) {
      const bool is_of_graph = is_frame_name(name);
      const std::int64_t first = is_of_graph ? item.index : node_starts_[item.index];
      const std::int64_t count = is_of_graph ? 1 : node_starts_[item.index + 1] - first;
      graph.set(name, gather_rows(array, count, [first](std::int64_t i) { return first + i; }));
    }
    return graph;
  }

  Batch collate(std::span<const Batch> items) const override { return graph::join(items); }
  std::uint64_t fingerprint() const override {
    return pipeline::Fingerprint(graphs_.impl().fingerprint(), columns_).bits();
  }

 private:
  /// With x, edge_index and edge_attr.
  Source graphs_;
  Batch columns_;
  std::vector<std::int64_t> node_starts_;
};

}  // namespace

Source graphs_in(const std::filesystem::path& file, io::NpzReader& reader) {
  const bool is_of_points = std::ranges::count(reader.names(), "pos") > 0;
  Batch arrays, of_points;
  for (const std::string& name : reader.names()) {
    if (name == "x" || name == "edge_attr" || (name == "y" && !is_of_points)) {
      arrays.set(name, reader.read(name));
    } else if (name == "y" || name == "pos" || is_frame_name(name)) {
      of_points.set(name, reader.read(name));
    }
  }
  const Array starts = reader.read("ptr"), edge_index = reader.read("edge_index");
  const auto ptr = starts.values<std::int64_t>();
  const auto ends = edge_index.values<std::int64_t>();
  if (ptr.empty()) fail("'{}' is damaged", file.string());
  const std::size_t edges = ends.size() / 2;
  std::vector<std::int64_t> node_counts, edge_counts;
  for (std::size_t graph = 0, edge = 0; graph + 1 < ptr.size(); ++graph) {
    if (ptr[graph] < 0 || ptr[graph + 1] < ptr[graph]) fail("'{}' is damaged", file.string());
    node_counts.push_back(ptr[graph + 1] - ptr[graph]);
    edge_counts.push_back(0);
    for (; edge < edges && ends[edge] < ptr[graph + 1]; ++edge, ++edge_counts.back()) {
      ends[edge] -= ptr[graph];
      ends[edges + edge] -= ptr[graph];
    }
  }
  arrays.set("edge_index", edge_index);
  arrays.set("node_counts", Array::copy_of<std::int64_t>(node_counts, {std::ssize(node_counts)}));
  arrays.set("edge_counts", Array::copy_of<std::int64_t>(edge_counts, {std::ssize(edge_counts)}));
  Source graphs = graphs_from_arrays(arrays);
  if (!is_of_points) return graphs;
  for (const auto& [name, array] : of_points) {
    const std::int64_t rows = is_frame_name(name) ? graphs.size() : ptr.back();
    if (array.shape().size() != 2 || array.shape()[0] != rows)
      fail("'{}' is damaged", file.string());
  }
  return Source(std::make_shared<StoredPointGraphs>(std::move(graphs), std::move(of_points),
                                                    std::vector(ptr.begin(), ptr.end())));
}

}  // namespace headrace::dataset
