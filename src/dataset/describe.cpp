// From `data` to sources and batching.

#include <limits>

#include "dataset/section.hpp"
#include "headrace/dataset.hpp"
#include "headrace/graphs.hpp"
#include "recipe/values.hpp"

namespace headrace {
namespace {

using config::Config;
using dataset::Section;
using dataset::whole_number;
using recipe::located;

Source read_source(const Config& mapping, bool is_split);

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
  const OgbDataset dataset = read_ogb(dataset::path_of(folder));
  if (!split) return dataset.graphs;
  const std::string name = split->as_text();
  return located(split->impl().place, [&] {
    const auto indices = dataset.splits.at(name).values<std::int64_t>();
    return dataset.graphs.select({indices.begin(), indices.end()});
  });
}

Source read_graphs(const Config& graphs) {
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

Source read_named(const Config& sources) {
  const Section section(sources, "sources");
  std::vector<std::pair<std::string, Source>> named;
  for (const Config& each : sources.values()) {
    named.emplace_back(sources.impl().members[named.size()].key, read_source(each, false));
  }
  return located(section.place(), [&] { return side_by_side(named); });
}

Source read_part(const Config& given, const Source& source) {
  Section section(given, "split");
  section.allow({"fractions", "part"});
  const std::optional<Config> seed = section.get("seed");
  section.finish();
  std::vector<double> fractions;
  section.require("fractions");
  section.read("fractions", fractions);
  const std::uint64_t key = seed ? whole_number(*seed, 0) : 0;
  const auto parts = located(section.place(), [&] { return source.split(fractions, key); });
  return parts[whole_number(section.require("part"), 0, std::ssize(parts) - 1)];
}

/// The one key that says where the items come from.
std::string_view kind_of(const Config& mapping) {
  Section section(mapping, "a dataset");
  std::vector<std::string_view> given;
  for (const std::string_view key : {"shapes", "results", "graphs", "folder", "sources"}) {
    if (section.get(key)) given.push_back(key);
  }
  if (given.size() != 1) {
    section.place().fail(
        "a dataset needs just one of the keys shapes, results, graphs, folder and sources");
  }
  return given[0];
}

Source read_source(const Config& mapping, bool is_split) {
  const std::string_view kind = kind_of(mapping);
  Section section(mapping, fmt::format("a dataset of {}", kind));
  if (is_split) section.allow({"batch_size", "shuffle"});
  section.allow({kind, "split", "take", "repeat", "cache", "augment", "standardize", "as_graphs"});
  const Config origin = mapping[kind];

  Source source = [&] {
    if (kind == "shapes") return dataset::read_shapes(origin, section);
    if (kind == "results") return dataset::read_results(origin, section);
    if (kind != "sources") section.allow({"pack"});
    section.finish();
    if (kind == "graphs") return read_graphs(origin);
    return kind == "sources" ? read_named(origin) : dataset::read_folder(origin);
  }();
  if (const auto part = section.get("split")) source = read_part(*part, source);
  if (const auto count = section.get("take")) source = source.take(whole_number(*count, 1));
  if (const auto pack = section.get("pack")) source = read_pack(*pack, source);
  if (const auto times = section.get("repeat")) source = source.repeat(whole_number(*times, 1));
  if (const auto cache = section.get("cache"); cache && cache->as_bool()) source = source.cache();
  return dataset::read_transforms(std::move(source), section);
}

}  // namespace

Source dataset::read_folder(const Config& folder) {
  const std::filesystem::path path = (path_of(folder) / "").parent_path();
  return stored_source(path.parent_path(), path.filename().string());
}

Source source_from_config(const Config& split) { return read_source(split, true); }

SplitOptions split_from_config(const Config& split) {
  kind_of(split);
  Section section(split, "a dataset");
  SplitOptions options{std::function<Source()>([split] { return source_from_config(split); })};
  if (const auto size = section.get("batch_size")) options.batch_size = whole_number(*size, 1);
  section.read("shuffle", options.shuffle);
  return options;
}

DataModuleOptions data_from_config(const Config& config) {
  const std::optional<Config> given = config.find("data");
  if (!given)
    fail("the config has no 'data'; add headrace_default to its defaults, and data.train");
  Section data(*given, "data");
  DataModuleOptions options;
  const std::array splits{&options.train, &options.val, &options.test};
  bool has_any = false;
  for (std::size_t i = 0; i < splits.size(); ++i) {
    const std::optional<Config> split = data.get(dataset::split_names[i]);
    if (split) *splits[i] = split_from_config(*split);
    has_any |= split.has_value();
  }
  LoaderOptions& shared = options.shared;
  if (const auto seed = config.find("seed")) shared.seed = whole_number(*seed, 0);
  constexpr int most = std::numeric_limits<int>::max();
  if (const auto depth = data.get("prefetch")) shared.prefetch = whole_number(*depth, 0, most);
  if (const auto count = data.get("num_workers")) {
    shared.num_workers = whole_number(*count, 0, most);
  }
  data.read("drop_last", shared.drop_last);
  data.read("skip_errors", shared.skip_errors);
  data.allow({"epochs"});
  data.finish();
  if (!has_any) fail("the config describes no data; set data.train, data.val or data.test");
  return options;
}

}  // namespace headrace
