#include <algorithm>
#include <numeric>
#include <set>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "graph/csv_table.hpp"
#include "graph/join.hpp"
#include "headrace/graphs.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;
using graph::Fields;

struct Table {
  fs::path path;
  Array array;

  std::int64_t rows() const { return array.shape()[0]; }
  std::span<std::int64_t> integers() const { return array.values<std::int64_t>(); }
  std::int64_t sum() const {
    return std::accumulate(integers().begin(), integers().end(), std::int64_t{0});
  }
  std::string place(std::int64_t row) const {
    return fmt::format("'{}', row {}", path.string(), row + 1);
  }

  /// Throws unless the table has `due` rows, which is the number that the file `source` implies.
  void require_rows(std::int64_t due, const Table& source, const char* what) const {
    if (rows() == due) return;
    fail("{}: the file has {} rows, and '{}' gives {} {}; they must agree",
         place(std::min(rows(), due)), rows(), source.path.filename().string(), due, what);
  }
};

std::optional<fs::path> find_table(const fs::path& stem) {
  std::optional<fs::path> found;
  for (const char* extension : {".csv", ".csv.gz"}) {
    const fs::path path = stem.string() + extension;
    if (std::error_code ignored; !fs::exists(fs::symlink_status(path, ignored))) continue;
    if (found && !graph::have_same_text(*found, path)) {
      fail("'{}' and '{}' differ; remove the one that is out of date", found->string(),
           path.filename().string());
    }
    found = path;
  }
  return found;
}

Table read_integers(const fs::path& stem, std::int64_t width) {
  const fs::path path = find_table(stem).value_or(stem.string() + ".csv.gz");
  Table table{path, graph::read_table(path, Fields::integers)};
  if (table.rows() > 0 && table.array.shape()[1] != width) {
    fail("{}: its count of values is {}; each row needs {}", table.place(0), table.array.shape()[1],
         width);
  }
  table.array = table.array.reshaped({table.rows(), width});
  return table;
}

Table read_counts(const fs::path& stem) {
  Table table = read_integers(stem, 1);
  for (std::int64_t row = 0; const std::int64_t count : table.integers()) {
    if (count < 0 || count >= 1 << 30) {
      fail("{}: the count is {}; it must be from 0 to 2^30 - 1", table.place(row), count);
    }
    ++row;
  }
  return table;
}

Array edge_index_of(const Table& edges, const Table& node_counts, const Table& edge_counts,
                    std::int64_t directions) {
  const std::int64_t total = directions * edges.rows();
  Array edge_index(DType::int64, {2, total});
  std::int64_t* to = edge_index.values<std::int64_t>().data();
  const std::span ends = edges.integers();
  std::int64_t row = 0;
  for (std::int64_t graph = 0; graph < node_counts.rows(); ++graph) {
    const std::int64_t nodes = node_counts.integers()[graph];
    for (const std::int64_t end = row + edge_counts.integers()[graph]; row < end; ++row) {
      for (std::int64_t side = 0; side < 2; ++side) {
        const std::int64_t node = ends[2 * row + side];
        if (node < 0 || node >= nodes) {
          fail(
              "{}: node {} is out of range, as graph {} has {} nodes; number each graph's nodes "
              "from 0",
              edges.place(row), node, graph, nodes);
        }
        if (side == directions) continue;
        to[0] = node;
        to[total] = ends[2 * row + 1 - side];
        ++to;
      }
    }
  }
  return edge_index;
}

/// Whether there are edges between different nodes, and each is listed once in each direction.
bool lists_both_directions(const Table& edges, const Table& edge_counts) {
  std::vector<std::pair<std::int64_t, std::int64_t>> forward, backward;
  const std::int64_t* ends = edges.integers().data();
  bool has_any = false;
  for (const std::int64_t count : edge_counts.integers()) {
    forward.clear();
    backward.clear();
    for (std::int64_t i = 0; i < count; ++i, ends += 2) {
      if (ends[0] < ends[1]) forward.emplace_back(ends[0], ends[1]);
      if (ends[0] > ends[1]) backward.emplace_back(ends[1], ends[0]);
    }
    std::ranges::sort(forward);
    std::ranges::sort(backward);
    if (forward != backward) return false;
    has_any |= !forward.empty();
  }
  return has_any;
}

Array with_rows_doubled(const Array& table) {
  return gather_rows(table, 2 * table.shape()[0], [](std::int64_t row) { return row / 2; });
}

Batch read_splits(const fs::path& folder, std::int64_t graphs) {
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& scheme : fs::directory_iterator(folder, absent)) {
    for (const fs::directory_entry& file : fs::directory_iterator(scheme, absent)) {
      fs::path name = scheme.path().filename() / file.path().filename();
      if (name.extension() == ".gz") name.replace_extension();
      if (name.extension() == ".csv" && !name.filename().string().starts_with('.')) {
        names.insert(name.replace_extension().string());
      }
    }
  }
  Batch splits;
  for (const std::string& name : names) {
    const Table table = read_integers(folder / name, 1);
    for (std::int64_t row = 0; const std::int64_t index : table.integers()) {
      if (index < 0 || index >= graphs) {
        fail("{}: graph {} is out of range, as there are {}, numbered from 0", table.place(row),
             index, graphs);
      }
      ++row;
    }
    splits.set(name, table.array.reshaped({table.rows()}));
  }
  return splits;
}

}  // namespace

OgbDataset read_ogb(const fs::path& folder, const OgbOptions& options) {
  const fs::path raw = folder / "raw";
  if (std::error_code ignored; !fs::exists(raw, ignored) && find_table(folder / "edge")) {
    fail("'{}' holds OGB's files itself; name the folder that holds raw/", folder.string());
  }
  const Table node_counts = read_counts(raw / "num-node-list");
  const Table edge_counts = read_counts(raw / "num-edge-list");
  const std::int64_t graphs = node_counts.rows();
  edge_counts.require_rows(graphs, node_counts, "graphs");
  const std::int64_t directions = options.add_reverse_edges ? 2 : 1;

  Batch arrays;
  {
    const Table edges = read_integers(raw / "edge", 2);
    edges.require_rows(edge_counts.sum(), edge_counts, "edges");
    if (options.add_reverse_edges && lists_both_directions(edges, edge_counts)) {
      fail(
          "'{}' lists every edge in both directions, so adding reverse edges would double them "
          "all; read it with add_reverse_edges=False, or --directed",
          edges.path.string());
    }
    arrays.set("edge_index", edge_index_of(edges, node_counts, edge_counts, directions));
  }
  if (const auto path = find_table(raw / "node-feat")) {
    const Table table{*path, graph::read_table(*path, Fields::numbers)};
    table.require_rows(node_counts.sum(), node_counts, "nodes");
    arrays.set("x", table.array);
  }
  if (const auto path = find_table(raw / "edge-feat")) {
    const Table table{*path, graph::read_table(*path, Fields::numbers)};
    table.require_rows(edge_counts.sum(), edge_counts, "edges");
    arrays.set("edge_attr", directions == 2 ? with_rows_doubled(table.array) : table.array);
  }
  if (const auto path = find_table(raw / "graph-label")) {
    const Table table{*path, graph::read_table(*path, Fields::numbers_or_missing, graphs)};
    table.require_rows(graphs, node_counts, "graphs");
    arrays.set("y", table.array);
  }
  for (std::int64_t& count : edge_counts.integers()) count *= directions;
  arrays.set("node_counts", node_counts.array.reshaped({graphs}));
  arrays.set("edge_counts", edge_counts.array.reshaped({graphs}));
  return {graphs_from_arrays(arrays), read_splits(folder / "split", graphs)};
}

}  // namespace headrace
