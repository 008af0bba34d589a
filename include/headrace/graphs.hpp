#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "headrace/source.hpp"

// A source of graphs has items in PyTorch Geometric's form:
//
//   x           (nodes, features), with no columns if the nodes have no features
//   edge_index  (2, edges) int64: senders, then receivers
//   edge_attr   (edges, features), if there are any
//   y           (1, tasks), if there are labels
//
// A loader joins them into one graph, and adds `batch`, each node's graph, and `ptr`, where each
// graph's nodes start. Further columns are joined along their first axis, except that one whose
// name ends in "_index" holds node numbers, as edge_index does.

namespace headrace {

/// A bin of a histogram of sizes. `edges` counts both directions.
struct GraphSize {
  std::int64_t nodes = 24;
  std::int64_t edges = 50;
  double weight = 1;
};

struct SyntheticOptions {
  std::int64_t num_graphs = 8192;
  std::vector<GraphSize> sizes{GraphSize{}};
  std::uint64_t seed = 23;
  /// How many values each feature takes. These are OGB's counts for atoms and bonds.
  std::vector<std::int64_t> node_categories{119, 5, 12, 12, 10, 6, 6, 2, 2};
  std::vector<std::int64_t> edge_categories{5, 6, 2};
  /// The number of features. The list of categories is truncated or cycled to that length.
  std::optional<std::int64_t> node_features{}, edge_features{};
};

/// Each graph is a chain through its nodes, plus edges between distinct random pairs. An edge is
/// followed by its reverse, with the same features. Features are uniform and labels binary, both
/// int32. Graph i depends on the options and i alone, not on a loader's seed or epoch.
Source synthetic_graphs(SyntheticOptions options = {});

/// Graphs end to end: `node_counts` and `edge_counts` (graphs), `edge_index` (2, edges) with each
/// graph's nodes numbered from 0, and any of `x`, `edge_attr` and `y`. The arrays are copied.
Source graphs_from_arrays(const Batch& arrays);
/// The inverse of graphs_from_arrays, for any source of graphs. Further columns are kept.
Batch graphs_to_arrays(const Source& graphs);

struct OgbOptions {
  /// Follows each edge with its reverse, as OGB does for molecules and other undirected graphs.
  bool add_reverse_edges = true;
};

struct OgbDataset {
  Source graphs;
  /// The int64 indices in each file under split/, by names such as "scaffold/train".
  Batch splits;
};

/// Reads the CSV files, gzipped or not, of the folder that holds raw/. A file of integers gives
/// int64, and any other float32. A missing label is NaN. Throws InvalidInput and FileError.
OgbDataset read_ogb(const std::filesystem::path& folder, const OgbOptions& options = {});

/// Writes `graphs_to_arrays` if the path ends in .npz, else a folder in OGB's raw layout, for which
/// each edge must be followed by its reverse. No file is replaced until all are written.
void save_graphs(const Source& graphs, const std::filesystem::path& path);
/// Reads a .npz file that save_graphs wrote, of the columns that graphs_from_arrays takes.
Source load_graphs(const std::filesystem::path& path);

/// The nodes and directed edges of each graph.
struct GraphCounts {
  std::vector<std::int64_t> nodes;
  std::vector<std::int64_t> edges;
};

/// Fetches every graph once, with seed 0 in epoch 0.
GraphCounts count_graphs(const Source& graphs);

struct PackLimits {
  std::int64_t max_nodes = 0;
  std::int64_t max_edges = 0;
  std::int64_t max_graphs = 0;
};

/// Bin packing: gives each graph's pack number, from 0, using nearly as few packs as the limits
/// allow. It takes linear time. Throws InvalidInput for a graph that no pack can hold.
std::vector<std::int64_t> pack(const GraphCounts& counts, const PackLimits& limits);

/// Limits that these graphs fill evenly, raised until the largest graph fits. By default
/// `max_nodes` holds ten graphs or more, and is a power of two minus the one node for padding.
PackLimits suggest_pack_limits(const GraphCounts& counts,
                               std::optional<std::int64_t> max_nodes = {});

struct PackOptions {
  /// Makes receivers, senders and node_graph_idx one-hot, in float32.
  bool dense = false;
};

/// Packs of one shape, with N nodes, E edges and P graphs as `shape` gives them:
///
///   nodes (N, features), node_graph_idx (N), node_mask (N)
///   edges (E, features), receivers (E), senders (E), edge_graph_idx (E), edge_mask (E)
///   ground_truth (P, tasks), label_mask (P, tasks), sample_weights (P)
///   graph_ids (P), the graphs' indices in `graphs` or -1, and graph_mask (P)
///
/// The last node and the last graph are reserved: padding edges loop on that node, and all padding
/// belongs to that graph. A missing label, which is NaN, becomes 0 and is masked. Every graph is in
/// exactly one pack, but which pack changes with the epoch, so packs cannot be split. A graph must
/// always have the size that `count_graphs` finds.
Source packed_graphs(const Source& graphs, const PackLimits& shape,
                     const PackOptions& options = {});

/// Packs in the layout of packed_graphs, with no padding, since all graphs have one size. Pack i
/// holds the graphs from `i * graphs_per_pack` on. `graphs_per_pack` must divide `num_graphs`.
Source synthetic_packs(SyntheticOptions options, std::int64_t graphs_per_pack);

/// The k-nearest-neighbour graph of `points` (N, dims): an edge to each point from its `k` nearest
/// others, or from all if there are fewer. The result is (2, E) int64: neighbours, then centres. It
/// is sorted by centre, distance and neighbour, and ties go to the lowest index.
Array knn_graph(const Array& points, std::int64_t k);
/// As knn_graph, for the nearest `max_neighbors` of the points at `radius` or nearer.
Array radius_graph(const Array& points, double radius,
                   std::optional<std::int64_t> max_neighbors = {});

struct NearestPoints {
  /// (Q, k) int64.
  Array indices;
  /// (Q, k), and float32 if the points and the queries both are.
  Array distances;
};

/// The `k` of `points` (N, dims) that are nearest to each of `queries` (Q, dims). They are sorted
/// by distance, and ties go to the lowest index. Throws InvalidInput if there are fewer than `k`.
NearestPoints nearest(const Array& points, const Array& queries, std::int64_t k);

/// Query q has the `indices` from `offsets[q]` to `offsets[q + 1]`. Both are int64.
struct NeighborLists {
  Array offsets, indices;
};

/// As nearest, for the nearest `max_neighbors` of the points at `radius` or nearer.
NeighborLists within(const Array& points, const Array& queries, double radius,
                     std::optional<std::int64_t> max_neighbors = {});

/// Farthest point sampling: `n` different indices, int64. The first is `start`, and each other is
/// of the point that is farthest from those before it. Ties go to the lowest index.
Array farthest_points(const Array& points, std::int64_t n, std::int64_t start = 0);

struct PointGraphOptions {
  /// Give either, or both for the nearest `k` within the radius.
  std::optional<std::int64_t> k{};
  std::optional<double> radius{};
  /// The columns that make up `x`; by default all but the coordinates, the targets and a result's
  /// row.
  std::optional<std::vector<std::string>> features{};
  /// The columns that make up `y`, which then has a row for each node.
  std::vector<std::string> targets{};
};

/// A graph for each item of `points`, such as a geometry source. `pos` holds its columns x, y and
/// z, and `edge_attr` the neighbour's position minus the centre's, then their distance.
Source point_graphs(const Source& points, PointGraphOptions options);

/// As in PointGraphOptions.
struct MeshGraphOptions {
  std::optional<std::vector<std::string>> features{};
  std::vector<std::string> targets{};
};

/// As point_graphs, with each result's own edges. `rows` comes from a result_source of files, at
/// points and without num_points, perhaps through transforms.
Source mesh_graphs(const Source& rows, MeshGraphOptions options = {});

}  // namespace headrace
