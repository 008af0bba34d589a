#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "headrace/sample.hpp"
#include "sample/collector.hpp"
#include "sample/field_pass.hpp"
#include "sample/filtering.hpp"
#include "sample/gpu_sampler.hpp"
#include "sample/plans.hpp"
#include "sample/resolution.hpp"

namespace headrace {
namespace {

using cpu::block_size;
using namespace sample;

ColumnViews joined(ColumnViews first, const ColumnViews& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<std::string> field_names(bool with_gradient, int dims) {
  std::vector<std::string> names = vector_names("sdf__", with_gradient ? dims : 0);
  names.insert(names.begin(), "sdf");
  return names;
}

/// The commonest boundary request needs no doubles and no tests, and goes straight to its columns.
void fill_plain_triangles(const mesh::SurfaceTable& triangles, const cpu::UniformStream& stream,
                          const Output& output) {
  std::vector<float*> columns;
  for (const auto& entry : output.batch()) columns.push_back(entry.array.values<float>().data());
  parallel_ranges("sampling", output.count(), block_size, [&](std::size_t begin, std::size_t end) {
    const auto from = [&](int first) {
      return math::Vec3<float*>{columns[first] + begin, columns[first + 1] + begin,
                                columns[first + 2] + begin};
    };
    cpu::kernels().sample_surface_single(
        triangles.view(), end - begin, stream.rows(begin, end - begin).triple(0), from(0), from(3));
  });
}

/// The columns of sample_boundary but area, and the area's sum.
std::pair<Output, double> draw_boundary(const shape::Body& body, std::int64_t count,
                                        const BoundaryOptions& options, Key key) {
  const DType drawn = drawn_dtype(options.dtype, options.filter);
  const cpu::Precision precision = precision_of(drawn);
  const auto plan = plan_for(body, options);
  Collector collector(*plan, body.dims(), options.sequence, key, precision);
  const auto [rows, share] = draw_filtered(count, options.dtype, options.filter, [&](auto size) {
    Output output(size, drawn);
    ColumnViews columns = output.add(vector_names("", body.dims()));
    columns = joined(columns, output.add(vector_names("normal_", body.dims())));
    columns = joined(columns, output.add(body.space().names()));
    if (plan->plain_triangles() != nullptr && precision == cpu::Precision::single) {
      fill_plain_triangles(*plan->plain_triangles(), {options.sequence, key, plan->draws()},
                           output);
    } else {
      collector.collect(size, columns);
    }
    return output;
  });
  if (drawn != options.dtype) {
    require_float32_resolves(body, *plan, shape::Box::of(body.bounds()), false, share);
  }
  return {rows, plan->measure() * share};
}

PointColumns points_in(const Output& rows, const shape::Body& body) {
  return {rows.count(), rows.columns(vector_names("", body.dims())),
          rows.columns(body.space().names())};
}

/// `filter`, which also drops the rows that rounding to float32 would move off their `side` of the
/// boundary.
RowFilter staying_on_side(const RowFilter& filter, const shape::Body& body, int side) {
  return [&filter, &body, side](const Batch& rows) {
    Array verdict = filter(rows).copy();
    const std::int64_t count = rows.at("x").shape()[0];
    if (verdict.dtype() != DType::boolean || std::cmp_not_equal(verdict.size(), count)) {
      return verdict;  // The caller reports that.
    }
    Output rounded(count, DType::float32);
    const std::vector<std::string> names = rows.names();
    const ColumnViews columns = rounded.add(names);
    for (std::size_t i = 0; i < names.size(); ++i) {
      columns[i].write_from(0, count, rows.at(names[i]).values<double>().data());
    }
    const ColumnViews signs = rounded.columns(field_names(false, 0));
    fill_field(body, {.sign_only = true}, points_in(rounded, body), signs);
    const std::span<bool> passes = verdict.values<bool>();
    for (std::size_t row = 0; row < passes.size(); ++row) passes[row] &= signs[0][row] * side > 0;
    return verdict;
  };
}

/// `add(sampler)` gives it the shape.
template <class Options, class Add>
Batch sample_on_gpu(std::int64_t count, const Options& options, const Add& add) {
  refuse_filter_on_gpu(options.filter);
  GpuSampler sampler(cuda::device_for(options.backend), count, options.dtype);
  add(sampler);
  return std::move(sampler).finish_one();
}

}  // namespace

Sequence parse_sequence(std::string_view name) {
  if (name == "random") return Sequence::random;
  if (name == "halton") return Sequence::halton;
  if (name == "sobol") return Sequence::sobol;
  fail("sequence '{}' is not one of random, halton, sobol", name);
}

Batch sample_boundary(const Shape& shape, std::int64_t count, const BoundaryOptions& options) {
  if (options.backend.is_cuda) {
    return sample_on_gpu(count, options, [&](auto& gpu) { gpu.add_boundary(shape, options); });
  }
  const auto body = shape::body_of(shape);
  auto [output, area] =
      draw_boundary(*body, count, options, Key(options.seed).child(Purpose::boundary));
  output.add_area(area, body->space().names().size());
  return output.finish(shape.parameterization());
}

Batch sample_interior(const Shape& shape, std::int64_t count, const InteriorOptions& options) {
  if (options.backend.is_cuda) {
    return sample_on_gpu(count, options, [&](auto& gpu) { gpu.add_interior(shape, options); });
  }
  const DType drawn = drawn_dtype(options.dtype, options.filter);
  const int side = options.flip_interior ? -1 : 1;
  const shape::Query query{.precision = Output(count, drawn).precision(), .known_sign = side};
  const auto body = shape::body_of(shape);
  const auto plan = plan_for(*body, options);
  Collector collector(*plan, shape.dims(), options.sequence,
                      Key(options.seed).child(Purpose::interior), query.precision);
  const auto field_columns = field_names(options.compute_sdf_derivatives, shape.dims());
  const bool rounds_late = drawn != options.dtype;
  const RowFilter& filter =
      rounds_late ? staying_on_side(options.filter, *body, side) : options.filter;
  auto [rows, share] = draw_filtered(count, options.dtype, filter, [&](auto size) {
    Output output(size, drawn);
    PointColumns points{output.count(), output.add(vector_names("", shape.dims()))};
    const ColumnViews field = output.add(field_columns);
    points.parameters = output.add(body->space().names());
    collector.collect(size, joined(points.coordinates, points.parameters));
    fill_field(*body, query, points, field);
    return output;
  });
  if (rounds_late) {
    require_float32_resolves(*body, *plan, plan->box(), true, share);
    // The distance must belong to the point that is returned.
    fill_field(*body, {.precision = rows.precision(), .known_sign = side}, points_in(rows, *body),
               rows.columns(field_columns));
  }
  rows.add_area(plan->measure() * share, body->space().names().size());
  return rows.finish(shape.parameterization());
}

Batch sample_near_surface(const Shape& shape, std::int64_t count, double sigma,
                          const NearSurfaceOptions& options) {
  if (!(sigma >= 0) || !std::isfinite(sigma)) {
    fail("sigma is {}; it must be finite and not negative", sigma);
  }
  if (options.backend.is_cuda) {
    return sample_on_gpu(count, options,
                         [&](auto& gpu) { gpu.add_near_surface(shape, sigma, options); });
  }
  Output output(count, options.dtype);
  const auto body = shape::body_of(shape);
  check_offsets(*body, options, sigma);
  const Key key = Key(options.seed).child(Purpose::near_surface);
  const Output start = draw_boundary(*body, count, options, key).first;

  const std::vector<std::string> axes = vector_names("", shape.dims());
  const PointColumns from = points_in(start, *body);
  PointColumns points{output.count(), output.add(axes)};
  const ColumnViews field = output.add(field_names(true, shape.dims()));
  points.parameters = output.add(body->space().names());

  const cpu::UniformStream stream = offset_stream(options.sequence, key);
  parallel_ranges("sampling", output.count(), block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Scratch scratch;
    const auto rows = from.block(begin, end - begin, scratch);
    cpu::Columns offsets = stream.rows(begin, rows.count);
    for (int axis = 0; axis < shape.dims(); ++axis) {
      if (axis % 2 == 0) cpu::kernels().make_gaussian(rows.count, offsets[axis], offsets[axis + 1]);
      for (std::size_t i = 0; i < rows.count; ++i) rows.points[axis][i] += sigma * offsets[axis][i];
      points.coordinates[axis].write_from(begin, rows.count, rows.points[axis]);
    }
    for (std::size_t i = 0; i < points.parameters.size(); ++i) {
      points.parameters[i].write_from(begin, rows.count, rows.parameters[i]);
    }
  });
  fill_field(*body, {.precision = output.precision()}, points, field);
  return output.finish(shape.parameterization());
}

Batch sample_parameters(const Parameterization& parameterization, std::int64_t count,
                        const ParameterOptions& options) {
  Output output(count, DType::float64);
  const shape::ParameterSpace space(parameterization, {});
  const ColumnViews columns = output.add(space.names());
  const cpu::UniformStream stream(options.sequence, Key(options.seed), space.draws());
  parallel_ranges("sampling", output.count(), block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Scratch scratch;
    double* const* values = space.draw(end - begin, stream.rows(begin, end - begin), 0, scratch);
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i].write_from(begin, end - begin, values[i]);
  });
  return output.finish(parameterization);
}

std::array<double, 2> extremes(const Expr& formula, const Parameterization& parameterization) {
  const shape::ParameterSpace space(parameterization, formula.variables());
  const auto [least, greatest] = shape::Formulas({&formula, 1}, space).ranges(space)[0];
  return {least, greatest};
}

}  // namespace headrace
