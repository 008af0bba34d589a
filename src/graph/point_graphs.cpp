#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/ranges.h>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "graph/join.hpp"
#include "headrace/graphs.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

using Names = std::vector<std::string>;

/// The named columns side by side.
template <class Real>
Array matrix_of(const Batch& points, const Names& names, std::int64_t rows) {
  std::int64_t width = 0;
  for (const std::string& name : names) {
    const Array& column = points.at(name);
    if (column.shape().empty() || column.shape()[0] != rows) {
      fail("'{}' has the shape ({}); it needs a row for each of the {} points", name,
           fmt::join(column.shape(), ", "), rows);
    }
    width += static_cast<std::int64_t>(row_size(column));
  }
  Array matrix(dtype_of<Real>(), {rows, width});
  Real* to = matrix.values<Real>().data();
  std::size_t first = 0;
  for (const std::string& name : names) {
    const Array column = points.at(name).as(dtype_of<Real>());
    const Real* from = column.values<Real>().data();
    const std::size_t size = row_size(column);
    for (std::size_t i = 0; i < size; ++i, ++first) {
      for (std::int64_t row = 0; row < rows; ++row) to[row * width + first] = from[row * size + i];
    }
  }
  return matrix;
}

template <class Real>
Array relative_positions(const Array& pos, const Array& edge_index) {
  const std::int64_t dims = pos.shape()[1];
  const std::int64_t count = edge_index.shape()[1];
  const Real* points = pos.values<Real>().data();
  const std::int64_t* ends = edge_index.values<std::int64_t>().data();
  Array features(dtype_of<Real>(), {count, dims + 1});
  Real* to = features.values<Real>().data();
  for (std::int64_t edge = 0; edge < count; ++edge) {
    double square = 0;
    for (std::int64_t axis = 0; axis < dims; ++axis, ++to) {
      *to = points[ends[edge] * dims + axis] - points[ends[count + edge] * dims + axis];
      square += static_cast<double>(*to) * *to;
    }
    *to++ = static_cast<Real>(std::sqrt(square));
  }
  return features;
}

/// The edges whose ends are both among `rows`, numbered by their places there.
Array edges_between(const Array& edges, const Array& rows, std::int64_t points) {
  if (std::ssize(rows) != points)
    fail("'{}' has {} numbers; it needs one for each of the {} points", row_column, rows.size(),
         points);
  const std::span numbers = rows.values<const std::int64_t>(),
                  ends = edges.values<const std::int64_t>();
  std::vector<std::int64_t> places(ends.empty() ? 0 : std::ranges::max(ends) + 1, -1);
  for (std::int64_t place = 0; place < std::ssize(numbers); ++place) {
    if (numbers[place] >= 0 && numbers[place] < std::ssize(places)) places[numbers[place]] = place;
  }
  const std::int64_t count = edges.shape()[1];
  const auto is_kept = [&](std::int64_t edge) {
    return places[ends[edge]] >= 0 && places[ends[count + edge]] >= 0;
  };
  const std::int64_t kept =
      std::ranges::count_if(std::views::iota(std::int64_t{0}, count), is_kept);
  Array result(DType::int64, {2, kept});
  std::int64_t* to = result.values<std::int64_t>().data();
  for (std::int64_t edge = 0; edge < count; ++edge) {
    if (!is_kept(edge)) continue;
    to[kept] = places[ends[count + edge]];
    *to++ = places[ends[edge]];
  }
  return result;
}

/// The item's points, if it is a result's rows and nothing else.
std::optional<pipeline::PointSet> result_in(const Source& source, std::int64_t index) {
  std::vector<pipeline::PointSet> sets = source.impl().describe(index).point_sets;
  if (sets.size() != 1 || !sets[0].is_result || !sets[0].prefix.empty()) return std::nullopt;
  return std::move(sets[0]);
}

std::function<Array()> own_edges(const std::optional<pipeline::PointSet>& result) {
  if (result && result->edges) return result->edges;
  fail(
      "a mesh's own edges need results' files, and not a store, with at='points' and "
      "num_points=None; for any other points give k or radius to PointGraphs");
}

/// Without k and radius, the edges are each result's own.
class PointGraphs final : public pipeline::Transformed {
 public:
  PointGraphs(const Source& points, PointGraphOptions options)
      : Transformed(points, {.ragged = true}), options_(std::move(options)) {}

  pipeline::Description describe(std::int64_t /*index*/) const override { return {}; }
  Batch collate(std::span<const Batch> items) const override { return graph::join(items); }
  void mark_filler(const Batch& /*batch*/, std::span<const bool> /*mask*/) const override {}

  std::uint64_t fingerprint() const override {
    pipeline::Fingerprint print("point graphs", model().impl().fingerprint(),
                                options_.k.value_or(0), options_.radius.value_or(-1),
                                options_.features.has_value());
    print.add_each(options_.features.value_or(Names{}));
    print.add_each(options_.targets);
    return print.bits();
  }

 private:
  Batch transform(Batch points, const Item& item) const override {
    const Array* x = points.find("x");
    if (x == nullptr || x->shape().empty()) {
      fail("a graph of points needs their coordinates x, y and z; this item has {}",
           fmt::join(points.names(), ", "));
    }
    const std::optional<pipeline::PointSet> result = result_in(model(), item.index);
    return x->dtype() == DType::float64 ? graph_of<double>(points, x->shape()[0], result)
                                        : graph_of<float>(points, x->shape()[0], result);
  }

  template <class Real>
  Batch graph_of(const Batch& points, std::int64_t rows,
                 const std::optional<pipeline::PointSet>& result) const {
    Names axes;
    for (const std::string_view axis : axis_names) {
      if (points.find(axis) != nullptr) axes.emplace_back(axis);
    }
    const Array* const scale = points.find(scale_column);
    const bool is_normalized = scale != nullptr && scale->shape() == Array::Extents{1};
    Batch frame;
    for (const auto& [name, array] : points) {
      if (is_frame_name(name) && array.shape().size() == 1 && is_normalized)
        frame.set(name, array.reshaped({1, array.shape()[0]}));
    }
    Names others = points.names();
    std::erase_if(others, [&](const std::string& name) {
      return std::ranges::count(axes, name) + std::ranges::count(options_.targets, name) > 0 ||
             (result && name == row_column) || frame.find(name) != nullptr;
    });
    const Array pos = matrix_of<Real>(points, axes, rows);
    const Array edge_index = options_.k || options_.radius
                                 ? radius_graph(pos, options_.radius.value_or(HUGE_VAL), options_.k)
                                 : edges_between(own_edges(result)(), points.at(row_column), rows);
    Batch graph;
    graph.set("x", matrix_of<Real>(points, options_.features.value_or(others), rows));
    graph.set("edge_index", edge_index);
    graph.set("edge_attr", relative_positions<Real>(pos, edge_index));
    if (!options_.targets.empty()) graph.set("y", matrix_of<Real>(points, options_.targets, rows));
    graph.set("pos", pos);
    for (const auto& [name, array] : frame) graph.set(name, array);
    return graph;
  }

  PointGraphOptions options_;
};

}  // namespace

Source point_graphs(const Source& points, PointGraphOptions options) {
  if (!options.k && !options.radius) fail("a graph of points needs k, radius or both");
  // Searching no points checks k and radius now, rather than when the first item is fetched.
  const Array no_points(DType::float64, {0, 3});
  if (options.k) knn_graph(no_points, *options.k);
  if (options.radius) radius_graph(no_points, *options.radius);
  return Source(std::make_shared<PointGraphs>(points, std::move(options)));
}

Source mesh_graphs(const Source& rows, MeshGraphOptions options) {
  if (rows.size() > 0) own_edges(result_in(rows, 0));
  return Source(std::make_shared<PointGraphs>(
      rows, PointGraphOptions{.features = std::move(options.features),
                              .targets = std::move(options.targets)}));
}

}  // namespace headrace
