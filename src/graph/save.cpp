#include <algorithm>
#include <cstring>
#include <deque>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/progress.hpp"
#include "graph/csv_table.hpp"
#include "graph/join.hpp"
#include "headrace/graphs.hpp"
#include "io/npz.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;

/// OGB's edge table, which lists each undirected edge once. Halves `edge_counts` to match.
Array undirected_edges(const Batch& arrays) {
  const Array& edge_index = arrays.at("edge_index");
  const std::int64_t total = edge_index.shape()[1];
  const std::span ends = edge_index.values<std::int64_t>();
  const Array* features = arrays.find("edge_attr");
  const auto has_same_features = [&](std::int64_t edge) {
    if (features == nullptr) return true;
    const std::size_t bytes = features->size_bytes() / total;
    const char* row = static_cast<const char*>(features->data()) + edge * bytes;
    return std::memcmp(row, row + bytes, bytes) == 0;
  };
  Array table(DType::int64, {total / 2, 2});
  const std::span pairs = table.values<std::int64_t>();
  std::int64_t edge = 0;
  for (std::int64_t graph = 0;
       std::int64_t& count : arrays.at("edge_counts").values<std::int64_t>()) {
    for (const std::int64_t end = edge + count; edge < end; edge += 2) {
      if (edge + 1 == end || ends[edge] != ends[total + edge + 1] ||
          ends[edge + 1] != ends[total + edge] || !has_same_features(edge)) {
        fail(
            "OGB's layout needs each edge followed by its reverse, with the same features, and "
            "graph {} is not so; save to .npz instead",
            graph);
      }
      pairs[edge] = ends[edge];
      pairs[edge + 1] = ends[edge + 1];
    }
    count /= 2;
    ++graph;
  }
  return table;
}

/// Refuses a path that read_ogb would read with the new graphs, and that save_ogb never writes.
void require_absent(const fs::path& path) {
  if (std::error_code ignored; fs::exists(path, ignored)) {
    fail("'{}' belongs to other graphs; move it away, or save to another folder", path.string());
  }
}

void save_ogb(Batch arrays, const fs::path& folder) {
  struct File {
    const char* column;
    const char* name;
    std::int64_t step;
  };
  constexpr File layout[] = {
      {"node_counts", "num-node-list", 1}, {"edge_counts", "num-edge-list", 1},
      {"edge_index", "edge", 1},           {"x", "node-feat", 1},
      {"edge_attr", "edge-feat", 2},       {"y", "graph-label", 1}};
  for (const auto& [name, array] : arrays) {
    bool has_place = std::ranges::count(layout, name, &File::column) > 0;
    const std::int64_t rows = array.shape()[0];
    if (name == "y") has_place = rows == arrays.at("node_counts").shape()[0];
    if (name == "edge_attr") has_place = rows == arrays.at("edge_index").shape()[1];
    if (!has_place) fail("OGB's layout has no place for '{}'; save to .npz instead", name);
  }
  arrays.set("edge_index", undirected_edges(arrays));

  const fs::path raw = folder / "raw";
  require_absent(folder / "split");
  for (const File& file : layout) require_absent(raw / fmt::format("{}.csv", file.name));
  std::error_code error;
  fs::create_directories(raw, error);
  if (error) throw FileError("write", raw, error.value());
  std::deque<io::AtomicFile> files;
  std::vector<fs::path> stale;  // Old tables that would be read as part of these graphs.
  for (const auto& [column, name, step] : layout) {
    const fs::path path = raw / fmt::format("{}.csv.gz", name);
    const Array* table = arrays.find(column);
    if (table == nullptr || row_size(*table) == 0) {
      stale.push_back(path);
    } else {
      graph::write_table(*table, step, files.emplace_back(path));
    }
  }
  report_progress("writing", 1);  // The last chance to cancel.
  for (io::AtomicFile& file : files) file.commit();
  for (const fs::path& path : stale) fs::remove(path, error);
}

}  // namespace

void save_graphs(const Source& graphs, const fs::path& path) {
  if (path.empty()) fail("the path is empty; name a .npz file or a folder");
  if (path.extension() != ".npz") return save_ogb(graphs_to_arrays(graphs), path);
  io::AtomicFile file(path);
  io::write_npz(graphs_to_arrays(graphs), file);
  report_progress("writing", 1);
  file.commit();
}

Source load_graphs(const fs::path& path) {
  io::NpzReader file(path);
  Batch arrays;
  for (const std::string& name : file.names()) arrays.set(name, file.read(name));
  try {
    return graphs_from_arrays(arrays);
  } catch (const InvalidInput& error) {
    fail("'{}' does not hold graphs: {}", path.string(), error.what());
  }
}

}  // namespace headrace
