#include "headrace/graphs.hpp"

#include <utility>

#include <nanobind/stl/variant.h>

#include "convert.hpp"
#include "headrace/results.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

std::vector<std::int64_t> list_of_counts(const Array& counts) {
  const std::span values = counts.values<std::int64_t>();
  return {values.begin(), values.end()};
}

Array array_of_counts(const std::vector<std::int64_t>& counts) {
  return Array::copy_of<std::int64_t>(counts, {std::ssize(counts)});
}

void bind_graph_sources(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<GraphSize>(module, "GraphSize")
      .def(nb::init<std::int64_t, std::int64_t, double>(), "nodes"_a, "edges"_a, "weight"_a);
  nb::class_<SyntheticOptions>(module, "SyntheticOptions")
      .def(nb::init<>())
      .def_rw("num_graphs", &SyntheticOptions::num_graphs)
      .def_rw("sizes", &SyntheticOptions::sizes)
      .def_rw("seed", &SyntheticOptions::seed)
      .def_rw("node_categories", &SyntheticOptions::node_categories)
      .def_rw("edge_categories", &SyntheticOptions::edge_categories)
      .def_rw("node_features", &SyntheticOptions::node_features)
      .def_rw("edge_features", &SyntheticOptions::edge_features);
  module.def("synthetic_graphs", &synthetic_graphs, "options"_a);
  module.def("synthetic_packs", &synthetic_packs, "options"_a, "graphs_per_pack"_a);

  module.def("graphs_from_arrays", &graphs_from_arrays, "arrays"_a, long_call);
  module.def("graphs_to_arrays", &graphs_to_arrays, "graphs"_a, long_call);
  module.def("save_graphs", &save_graphs, "graphs"_a, "path"_a, long_call);
  module.def(
      "read_ogb",
      [](const std::filesystem::path& folder, bool add_reverse_edges) {
        const OgbDataset dataset = read_ogb(folder, {add_reverse_edges});
        return std::pair(dataset.graphs, dataset.splits);
      },
      "folder"_a, "add_reverse_edges"_a, long_call);

  nb::class_<PointGraphOptions>(module, "PointGraphOptions")
      .def(nb::init<>())
      .def_rw("k", &PointGraphOptions::k)
      .def_rw("radius", &PointGraphOptions::radius)
      .def_rw("features", &PointGraphOptions::features)
      .def_rw("targets", &PointGraphOptions::targets);
  module.def("point_graphs", &point_graphs, "points"_a, "options"_a);
  module.def(
      "mesh_graphs",
      [](const std::variant<Source, std::vector<std::filesystem::path>>& results,
         const PointGraphOptions& options) {
        return std::visit(
            [&](const auto& own) { return mesh_graphs(own, {options.features, options.targets}); },
            results);
      },
      "results"_a, "options"_a, long_call);
}

void bind_packing(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<PackLimits>(module, "PackLimits")
      .def(nb::init<std::int64_t, std::int64_t, std::int64_t>(), "max_nodes"_a, "max_edges"_a,
           "max_graphs"_a);
  module.def(
      "count_graphs",
      [](const Source& graphs) {
        const GraphCounts counts = count_graphs(graphs);
        return std::pair(array_of_counts(counts.nodes), array_of_counts(counts.edges));
      },
      "graphs"_a, long_call);
  module.def(
      "pack",
      [](const Array& nodes, const Array& edges, const PackLimits& limits) {
        return array_of_counts(pack({list_of_counts(nodes), list_of_counts(edges)}, limits));
      },
      "node_counts"_a, "edge_counts"_a, "limits"_a, long_call);
  module.def(
      "packed_graphs",
      [](const Source& graphs, const PackLimits& shape, bool dense) {
        return packed_graphs(graphs, shape, {dense});
      },
      "graphs"_a, "shape"_a, "dense"_a, long_call);
}

}  // namespace

void bind_graphs(nb::module_& module) {
  using namespace nb::literals;
  bind_graph_sources(module);
  bind_packing(module);
  module.def("knn_graph", &knn_graph, "points"_a, "k"_a, long_call);
  module.def("radius_graph", &radius_graph, "points"_a, "radius"_a, "max_neighbors"_a.none(),
             long_call);
  module.def(
      "nearest",
      [](const Array& points, const Array& queries, std::int64_t k) {
        const auto [indices, distances] = nearest(points, queries, k);
        return std::pair(indices, distances);
      },
      "points"_a, "queries"_a, "k"_a, long_call);
  module.def(
      "within",
      [](const Array& points, const Array& queries, double radius,
         std::optional<std::int64_t> most) {
        const auto [offsets, indices] = within(points, queries, radius, most);
        return std::pair(offsets, indices);
      },
      "points"_a, "queries"_a, "radius"_a, "max_neighbors"_a.none(), long_call);
  module.def("farthest_points", &farthest_points, "points"_a, "n"_a, "start"_a, long_call);
}

}  // namespace headrace::python
