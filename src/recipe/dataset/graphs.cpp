// A split's `graphs`, and their packing.

#include "headrace/graphs.hpp"

#include "recipe/dataset/section.hpp"
#include "recipe/values.hpp"

namespace headrace::recipe {
namespace {

Source read_synthetic(const Config& given) {
  Section section(given, "synthetic graphs");
  SyntheticOptions options;
  section.read("num_graphs", options.num_graphs);
  section.read("nodes_per_graph", options.sizes[0].nodes);
  section.read("edges_per_graph", options.sizes[0].edges);
  if (const auto seed = section.get("seed")) options.seed = whole_number(*seed, 0);
  if (const auto count = section.get("n_node_feats")) options.node_features = count->as_integer();
  if (const auto count = section.get("n_edge_feats")) options.edge_features = count->as_integer();
  section.finish();
  return located(section.place(), [&] { return synthetic_graphs(options); });
}

Source read_ogb_split(const Config& folder, const std::optional<Config>& split) {
  const OgbDataset dataset = read_ogb(path_of(folder));
  if (!split) return dataset.graphs;
  const std::string name = split->as_text();
  return located(split->impl().place, [&] {
    const auto indices = dataset.splits.at(name).values<std::int64_t>();
    return dataset.graphs.select({indices.begin(), indices.end()});
  });
}

}  // namespace

Source read_graphs(const Config& graphs, Section& split) {
  split.allow({"pack"});
  split.finish();
  Section section(graphs, "graphs");
  const std::optional<Config> synthetic = section.get("synthetic");
  const std::optional<Config> ogb = section.get("ogb");
  const std::optional<Config> part = ogb ? section.get("split") : std::nullopt;
  section.finish();
  if (synthetic.has_value() == ogb.has_value()) {
    section.place().fail("graphs needs one of 'synthetic: {{...}}' and 'ogb: FOLDER'");
  }
  return ogb ? read_ogb_split(*ogb, part) : read_synthetic(*synthetic);
}

Source read_pack(const Config& pack, const Source& graphs) {
  Section section(pack, "pack");
  PackOptions options;
  section.read("dense", options.dense);
  section.allow({"max_nodes", "max_edges", "max_graphs"});
  section.finish();
  const PackLimits shape{section.require("max_nodes").as_integer(),
                         section.require("max_edges").as_integer(),
                         section.require("max_graphs").as_integer()};
  return located(section.place(), [&] { return packed_graphs(graphs, shape, options); });
}

}  // namespace headrace::recipe
