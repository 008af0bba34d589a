#include "headrace/distance.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "sample/field_pass.hpp"
#include "sample/gpu_query.hpp"
#include "sample/interior_plan.hpp"
#include "sample/output.hpp"
#include "shape/field.hpp"

namespace headrace {
namespace {

using cpu::block_size;
using sample::ColumnView;
using sample::ColumnViews;

/// A body for given values of its parameters, and those values for each of `count` rows.
class GivenParameters {
 public:
  GivenParameters(const Shape& shape, const Batch& given, std::int64_t count) {
    Parameterization fixed;
    std::vector<std::string> varying;
    for (const std::string& name : shape::assembly_of(shape).variables) {
      const Array values = values_of(shape, given, name, count);
      const std::span<const double> all = values.values<double>();
      const bool varies = std::ranges::any_of(all, [&](double v) { return v != all[0]; });
      if (varies) {
        varying.push_back(name);
      } else {
        fixed = fixed.with(name, all.empty() ? 1 : all[0]);
      }
      arrays_.set(name, values.reshaped({std::ssize(all)}));
    }
    if (varying.empty()) {
      body_ = shape::body_of(shape.with_parameters(fixed));
    } else {
      std::vector<double> table(count * varying.size());
      for (std::size_t column = 0; column < varying.size(); ++column) {
        const std::span<const double> values = arrays_.at(varying[column]).values<double>();
        for (std::int64_t row = 0; row < count; ++row)
          table[row * varying.size() + column] = values[row];
      }
      body_ = std::make_shared<shape::Body>(shape::assembly_of(shape),
                                            fixed.with_table(varying, std::move(table)));
    }
  }

  const shape::Body& body() const { return *body_; }

  /// In the order of the body's parameters.
  std::vector<Array> arrays() const {
    std::vector<Array> all;
    for (const std::string& name : body_->space().names()) all.push_back(arrays_.at(name));
    return all;
  }

  ColumnViews columns() const {
    ColumnViews views;
    for (const Array& values : arrays()) {
      views.push_back(values.size() == 1 ? ColumnView::repeating(values) : ColumnView(values));
    }
    return views;
  }

 private:
  static Array values_of(const Shape& shape, const Batch& given, const std::string& name,
                         std::int64_t count) {
    if (const Array* values = given.find(name)) {
      if (values->size() != 1 && std::ssize(*values) != count) {
        fail("parameter '{}' has {} values, for {} points", name, values->size(), count);
      }
      return values->as(DType::float64);
    }
    for (const Parameterization::Group& group : shape.parameterization().groups()) {
      const auto found = std::ranges::find(group.names, name);
      if (found != group.names.end() && group.rows() == 1) {
        return Array::copy_of(std::span(*group.values).subspan(found - group.names.begin(), 1),
                              {1});
      }
    }
    fail("the shape depends on parameter '{}', which has no single value; give its values", name);
  }

  Batch arrays_;
  std::shared_ptr<const shape::Body> body_;
};

void check_layout(const Array& points, int dims) {
  if (points.shape().size() != 2 || points.shape()[1] != dims) {
    fail("points must have the shape (N, {}), not ({})", dims, fmt::join(points.shape(), ", "));
  }
  sample::precision_of(points.dtype());
}

/// Without parameters.
sample::PointColumns checked_points(const Array& points, int dims) {
  check_layout(points, dims);
  if (points.gpu() != nullptr) fail("the points are on a GPU; pass the backend 'cuda'");
  const ColumnView all(points.reshaped({std::ssize(points)}));
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!std::isfinite(all[i])) {
      fail("point {} has {} = {}; coordinates must be finite", i / dims,
           shape::axis_names[i % dims], all[i]);
    }
  }
  sample::PointColumns columns{static_cast<std::size_t>(points.shape()[0])};
  for (int axis = 0; axis < dims; ++axis) columns.coordinates.emplace_back(points, axis);
  return columns;
}

/// `ask(query)` gives the answer, if the points are finite.
template <class Ask>
auto ask_gpu(const Shape& shape, const Array& points, const Batch& parameters, Backend backend,
             const Ask& ask) {
  check_layout(points, shape.dims());
  const bool follows_points = points.gpu() != nullptr && backend.gpu < 0;
  cuda::Device& device = follows_points ? cuda::device_of(points) : cuda::device_for(backend);
  if (points.gpu() != nullptr && points.gpu() != &device) {
    fail("the points are on GPU {}, and the backend is GPU {}", points.gpu_number(), backend.gpu);
  }
  const GivenParameters given(shape, parameters, points.shape()[0]);
  auto answer = ask(sample::GpuQuery(device, given.body(), given.arrays()));
  if (!answer) checked_points(points.to_host(), shape.dims());  // Names the first that is not.
  return std::move(answer).value();
}

}  // namespace

Distances signed_distance(const Shape& shape, const Array& points, const DistanceOptions& options) {
  if (options.backend.is_cuda) {
    return ask_gpu(shape, points, options.parameters, options.backend, [&](auto query) {
      return std::move(query).signed_distance(points, options.gradient);
    });
  }
  sample::PointColumns inputs = checked_points(points, shape.dims());
  const std::int64_t count = points.shape()[0];
  const GivenParameters given(shape, options.parameters, count);
  inputs.parameters = given.columns();

  Distances result{Array(points.dtype(), {count}), {}};
  ColumnViews outputs{ColumnView(result.sdf)};
  if (options.gradient) {
    result.gradient = Array(points.dtype(), points.shape());
    for (int axis = 0; axis < shape.dims(); ++axis) outputs.emplace_back(result.gradient, axis);
  }
  sample::fill_field(given.body(), {.precision = sample::precision_of(points.dtype())}, inputs,
                     outputs);
  return result;
}

Array contains(const Shape& shape, const Array& points, const Batch& parameters, Backend backend) {
  if (backend.is_cuda) {
    return ask_gpu(shape, points, parameters, backend,
                   [&](auto query) { return std::move(query).contains(points); });
  }
  sample::PointColumns inputs = checked_points(points, shape.dims());
  const GivenParameters given(shape, parameters, points.shape()[0]);
  inputs.parameters = given.columns();
  given.body().prepare();

  Array result(DType::boolean, {points.shape()[0]});
  const std::span<bool> inside = result.values<bool>();
  parallel_ranges("testing", inside.size(), block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Scratch scratch;
    const auto rows = inputs.block(begin, end - begin, scratch);
    double* const signs = scratch.column(rows.count);
    evaluate_membership(given.body(), rows, signs);
    for (std::size_t i = begin; i < end; ++i) inside[i] = signs[i - begin] > 0;
  });
  return result;
}

Array sdf_grid(const Shape& shape, const std::array<std::int64_t, 3>& resolution,
               const GridOptions& options) {
  const int dims = shape.dims();
  const GivenParameters given(shape, {}, 1);
  const shape::Body& body = given.body();
  const shape::Box box = sample::checked_box(options.bounds.value_or(body.bounds()), dims);
  for (int axis = 0; axis < dims; ++axis) {
    if (resolution[axis] < 2) fail("the resolution must be at least 2, not {}", resolution[axis]);
  }
  const Array::Extents extents(resolution.begin(), resolution.begin() + dims);
  cuda::Device* const device =
      options.backend.is_cuda ? &cuda::device_for(options.backend) : nullptr;
  Array grid = array_on(device, DType::float32, extents);
  std::array<std::vector<double>, 3> nodes{{{0}, {0}, {0}}};
  for (int axis = 0; axis < dims; ++axis) {
    nodes[axis].resize(resolution[axis]);
    for (std::int64_t i = 0; i < resolution[axis]; ++i) {
      nodes[axis][i] = std::lerp(box.low[axis], box.high[axis], i / (resolution[axis] - 1.0));
    }
  }

  if (device != nullptr) {
    sample::GpuQuery(*device, body, given.arrays()).fill_grid(nodes, grid);
    return grid;
  }
  body.prepare();
  const ColumnView output(grid.reshaped({std::ssize(grid)}));
  parallel_ranges("measuring", grid.size(), block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Scratch scratch;
    const shape::Rows rows = body.space().scenarios(0, end - begin, scratch);
    const std::size_t line = begin / nodes[2].size();
    std::array at{line / nodes[1].size(), line % nodes[1].size(), begin % nodes[2].size()};
    for (std::size_t i = 0; i < rows.count; ++i) {
      cpu::set_row(rows.points, i, {nodes[0][at[0]], nodes[1][at[1]], nodes[2][at[2]]});
      for (int axis = 2; ++at[axis] == nodes[axis].size() && axis > 0; --axis) at[axis] = 0;
    }
    double* const value = scratch.column(rows.count);
    sample::finished_field(body, rows, {.precision = cpu::Precision::single}, {value});
    output.write_from(begin, rows.count, value);
  });
  return grid;
}

}  // namespace headrace
