#include <algorithm>
#include <cmath>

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

class PointGraphs final : public pipeline::Staged {
 public:
  PointGraphs(const Source& points, PointGraphOptions options)
      : Staged({.size = points.size(),
                .ragged = true,
                .on_calling_thread = points.impl().traits().on_calling_thread},
               points),
        options_(std::move(options)) {}

  pipeline::Pending start(const Item& item) const override {
    return as_far_as_allowed(
        [this, points = pipeline::start(model(), item)] { return graph_of(points()); });
  }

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
  Batch graph_of(const Batch& points) const {
    const Array* x = points.find("x");
    if (x == nullptr || x->shape().empty()) {
      fail("a graph of points needs their coordinates x, y and z; this item has {}",
           fmt::join(points.names(), ", "));
    }
    return x->dtype() == DType::float64 ? graph_of<double>(points, x->shape()[0])
                                        : graph_of<float>(points, x->shape()[0]);
  }

  template <class Real>
  Batch graph_of(const Batch& points, std::int64_t rows) const {
    Names axes;
    for (const std::string_view axis : axis_names) {
      if (points.find(axis) != nullptr) axes.emplace_back(axis);
    }
    Names others = points.names();
    std::erase_if(others, [&](const std::string& name) {
      return std::ranges::count(axes, name) + std::ranges::count(options_.targets, name) > 0;
    });
    const Array pos = matrix_of<Real>(points, axes, rows);
    const Array edge_index = radius_graph(pos, options_.radius.value_or(HUGE_VAL), options_.k);
    Batch graph;
    graph.set("x", matrix_of<Real>(points, options_.features.value_or(others), rows));
    graph.set("edge_index", edge_index);
    graph.set("edge_attr", relative_positions<Real>(pos, edge_index));
    if (!options_.targets.empty()) graph.set("y", matrix_of<Real>(points, options_.targets, rows));
    graph.set("pos", pos);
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

}  // namespace headrace
