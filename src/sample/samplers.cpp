#include <cfloat>
#include <cmath>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/spatial_order.hpp"
#include "cpu/uniform_stream.hpp"
#include "headrace/distance.hpp"
#include "headrace/runtime.hpp"
#include "headrace/sample.hpp"
#include "mesh/index/clipped_volume.hpp"
#include "sample/column_view.hpp"
#include "shape/body.hpp"

namespace headrace {
namespace {

using cpu::block_size;
using sample::ColumnView;
using sample::ColumnViews;

constexpr const char* axes[] = {"x", "y", "z"};

void check_request(std::int64_t count, DType dtype) {
  if (count < 0) fail("the number of points is {}; it cannot be negative", count);
  if (dtype != DType::float32 && dtype != DType::float64) {
    fail("dtype must be float32 or float64, not {}", name_of(dtype));
  }
}

ColumnView add_column(Batch& batch, const std::string& name, std::int64_t count, DType dtype) {
  batch.set(name, Array(dtype, {count, 1}, allocate(cpu::padded(count) * size_of(dtype))));
  return ColumnView(batch.at(name));
}

ColumnViews add_vector(Batch& batch, const std::string& prefix, std::int64_t count, DType dtype) {
  ColumnViews views;
  for (const char* axis : axes) views.push_back(add_column(batch, prefix + axis, count, dtype));
  return views;
}

void add_area(Batch& batch, double measure, std::int64_t count, DType dtype) {
  add_column(batch, "area", count, dtype);
  if (dtype == DType::float32) {
    std::ranges::fill(batch.at("area").values<float>(), measure / count);
  } else {
    std::ranges::fill(batch.at("area").values<double>(), measure / count);
  }
}

void field_block(const shape::Body& body, DType dtype, double sign, std::size_t size,
                 cpu::Columns& block, bool gradient) {
  if (!body.airtight) {
    for (int c = 3; c < 7; ++c) std::fill_n(block[c], size, 0.0);
    return;
  }
  std::fill_n(block[3], cpu::padded(size), sign);
  if (sign == 0) body.solid.classify(size, block.triple(0), block[3]);
  body.solid.measure(dtype == DType::float32 ? cpu::Precision::single : cpu::Precision::full, size,
                     block.triple(0), block[3], gradient ? block.triple(4) : cpu::Columns3{});
  for (std::size_t i = 0; i < size && sign != 0; ++i) {
    block[3][i] = block[3][i] == 0 ? sign * FLT_MIN : block[3][i];
  }
}

void fill_field(const Shape& shape, DType dtype, double sign, std::size_t count,
                const ColumnViews& points, const ColumnViews& outputs) {
  if (shape.body().airtight) shape.body().solid.prepare();
  const std::size_t grain = std::clamp<std::size_t>(count / get_num_threads() + 1, 256, 131072);
  parallel_ranges("measuring", count, grain, [&](std::size_t begin, std::size_t end) {
    const auto order = spatial_order(end - begin, shape.bounds(), [&](std::size_t i) {
      return Point{points[0][begin + i], points[1][begin + i], points[2][begin + i]};
    });
    cpu::Columns block(7, block_size);
    for (std::size_t first = 0; first < order.size(); first += block_size) {
      const std::size_t size = std::min(block_size, order.size() - first);
      const auto row_at = [&](std::size_t i) { return begin + order[first + i]; };
      for (int c = 0; c < 3; ++c) points[c].read(size, row_at, block[c]);
      field_block(shape.body(), dtype, sign, size, block, outputs.size() > 1);
      for (std::size_t c = 0; c < outputs.size(); ++c) outputs[c].write(size, row_at, block[3 + c]);
    }
  });
}

ColumnViews add_field(Batch& batch, bool gradient, std::int64_t count, DType dtype) {
  ColumnViews views{add_column(batch, "sdf", count, dtype)};
  if (!gradient) return views;
  for (const ColumnView& view : add_vector(batch, "sdf__", count, dtype)) views.push_back(view);
  return views;
}

auto surface_of(const Shape& shape, const std::vector<std::string>& wanted) {
  const auto parts = shape.parts();
  std::vector<bool> chosen(wanted.empty() ? 0 : parts.size());
  for (const std::string& name : wanted) {
    bool known = false;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (parts[i] == name || parts[i].starts_with(name + ".")) chosen[i] = known = true;
    }
    if (!known) fail("there is no part '{}'; the parts are: {}", name, fmt::join(parts, ", "));
  }
  auto surface = shape.body().solid.surface(chosen);
  if (surface->area() == 0) fail<SamplingError>("the surface has no area");
  return surface;
}

void check_bounds(const Bounds& box) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!(box.low[axis] < box.high[axis]) || !std::isfinite(box.high[axis] - box.low[axis])) {
      fail("the bounds of {} must be finite, with low below high", axes[axis]);
    }
  }
}

ColumnViews checked_points(const Array& points) {
  if (points.shape().size() != 2 || points.shape()[1] != 3) fail("points must have shape (N, 3)");
  check_request(0, points.dtype());
  ColumnViews views{ColumnView(points, 0), ColumnView(points, 1), ColumnView(points, 2)};
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!std::isfinite(views[i % 3][i / 3])) fail("point {} is not finite", i / 3);
  }
  return views;
}

}  // namespace

Sequence parse_sequence(std::string_view name) {
  if (name == "random") return Sequence::random;
  if (name == "halton") return Sequence::halton;
  if (name == "sobol") return Sequence::sobol;
  fail("sequence '{}' is not one of random, halton, sobol", name);
}

Batch sample_boundary(const Shape& shape, std::int64_t count, const BoundaryOptions& options) {
  check_request(count, options.dtype);
  const auto surface = surface_of(shape, options.parts);
  Batch batch;
  const ColumnViews points = add_vector(batch, "", count, options.dtype);
  const ColumnViews normals = add_vector(batch, "normal_", count, options.dtype);
  const cpu::UniformStream stream(options.sequence, Key(options.seed).child(Purpose::boundary), 3);
  parallel_ranges("sampling", count, block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Columns uniform = stream.rows(begin, end - begin);
    if (options.dtype == DType::float32) {
      const auto at = [&](int column) { return batch.begin()[column].array.values<float>().data() + begin; };
      return cpu::kernels().sample_surface_single(surface->view(), end - begin, uniform.triple(0), {at(0), at(1), at(2)}, {at(3), at(4), at(5)});
    }
    cpu::Columns block(6, end - begin);
    cpu::kernels().sample_surface(surface->view(), end - begin, uniform.triple(0), block.triple(0),
                                  block.triple(3));
    for (int axis = 0; axis < 3; ++axis) {
      points[axis].write_from(begin, end - begin, block[axis]);
      normals[axis].write_from(begin, end - begin, block[3 + axis]);
    }
  });
  add_area(batch, surface->area(), count, options.dtype);
  return batch;
}

Batch sample_near_surface(const Shape& shape, std::int64_t count, double sigma,
                          const NearSurfaceOptions& options) {
  check_request(count, options.dtype);
  if (!(sigma >= 0) || !std::isfinite(sigma)) fail("sigma must be finite and not negative");
  const auto surface = surface_of(shape, options.parts);
  Batch batch;
  const ColumnViews points = add_vector(batch, "", count, options.dtype);
  const cpu::UniformStream stream(options.sequence, Key(options.seed).child(Purpose::near_surface),
                                  7);
  parallel_ranges("sampling", count, block_size, [&](std::size_t begin, std::size_t end) {
    const std::size_t size = end - begin;
    cpu::Columns uniform = stream.rows(begin, size);
    cpu::Columns block(6, size);
    cpu::kernels().sample_surface(surface->view(), size, uniform.triple(0), block.triple(0),
                                  block.triple(3));
    cpu::kernels().make_gaussian(size, uniform[3], uniform[4]);
    cpu::kernels().make_gaussian(size, uniform[5], uniform[6]);
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t i = 0; i < size; ++i) block[axis][i] += sigma * uniform[3 + axis][i];
      points[axis].write_from(begin, size, block[axis]);
    }
  });
  fill_field(shape, options.dtype, 0, count, points, add_field(batch, true, count, options.dtype));
  return batch;
}

Batch sample_interior(const Shape& shape, std::int64_t count, const InteriorOptions& options) {
  check_request(count, options.dtype);
  const cpu::MeshSolid& solid = shape.body().solid;
  if (!shape.body().airtight) fail<SamplingError>("an open patch (airtight=False) has no interior");
  solid.prepare();
  const Bounds box = options.bounds.value_or(shape.bounds());
  check_bounds(box);
  const cpu::Region whole = cpu::Region::box(box);
  double volume =
      options.bounds ? mesh::clipped_volume(solid.mesh(), box) : *solid.mesh().info().volume;
  if (options.flip_interior) volume = whole.measure(3) - volume;
  const bool use_cells =
      !options.bounds && !options.flip_interior && options.sequence == Sequence::random;
  const cpu::Region& region = use_cells ? solid.region() : whole;
  if (volume < 1e-6 * region.measure(3)) fail<SamplingError>("the bounds miss the region");

  const double sign = options.flip_interior ? -1 : 1;
  Batch batch;
  const ColumnViews points = add_vector(batch, "", count, options.dtype);
  const cpu::UniformStream stream(options.sequence, Key(options.seed).child(Purpose::interior), 4);
  std::uint64_t tried = 0;
  for (std::size_t have = 0; have < static_cast<std::size_t>(count);) {
    const std::size_t blocks =
        std::min(256.0, (count - have) * region.measure(3) / volume / block_size + 1);
    std::vector<std::pair<cpu::Columns, std::size_t>> kept(blocks);
    parallel_for("sampling", blocks, [&](std::size_t b) {
      cpu::Columns block = stream.rows(tried + b * block_size, block_size);
      region.place(block_size, block.triple(0), block[3]);
      for (int axis = 0; axis < 3 && options.dtype == DType::float32; ++axis) {
        for (std::size_t i = 0; i < block_size; ++i) {
          block[axis][i] = static_cast<float>(block[axis][i]);
        }
      }
      solid.classify(block_size, block.triple(0), block[3]);
      std::size_t size = 0;
      for (std::size_t i = 0; i < block_size; ++i) {
        cpu::set_row(block.triple(0), size, cpu::row_of(block.triple(0), i));
        size += static_cast<std::size_t>(block[3][i] * sign > 0);
      }
      kept[b] = {std::move(block), size};
    });
    for (const auto& [block, size] : kept) {
      const std::size_t taken = std::min(size, count - have);
      for (int axis = 0; axis < 3; ++axis) points[axis].write_from(have, taken, block[axis]);
      have += taken;
    }
    tried += blocks * block_size;
    if (have == 0 && tried > 100'000'000) fail<SamplingError>("no point was inside");
  }
  fill_field(shape, options.dtype, sign, count, points,
             add_field(batch, options.compute_sdf_derivatives, count, options.dtype));
  add_area(batch, volume, count, options.dtype);
  return batch;
}

Distances signed_distance(const Shape& shape, const Array& points, const DistanceOptions& options) {
  const ColumnViews inputs = checked_points(points);
  const std::int64_t count = points.shape()[0];
  Distances result{Array(points.dtype(), {count}), {}};
  ColumnViews outputs{ColumnView(result.sdf)};
  if (options.gradient) {
    result.gradient = Array(points.dtype(), {count, 3});
    for (int axis = 0; axis < 3; ++axis) outputs.emplace_back(result.gradient, axis);
  }
  fill_field(shape, points.dtype(), 0, count, inputs, outputs);
  return result;
}

Array contains(const Shape& shape, const Array& points) {
  const ColumnViews inputs = checked_points(points);
  Array result(DType::boolean, {points.shape()[0]});
  const auto inside = result.values<bool>();
  std::ranges::fill(inside, false);
  if (!shape.body().airtight) return result;
  shape.body().solid.prepare();
  parallel_ranges("testing", inside.size(), block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Columns block(4, end - begin);
    const auto row_at = [&](std::size_t i) { return begin + i; };
    for (int c = 0; c < 3; ++c) inputs[c].read(end - begin, row_at, block[c]);
    shape.body().solid.classify(end - begin, block.triple(0), block[3]);
    for (std::size_t i = begin; i < end; ++i) inside[i] = block[3][i - begin] > 0;
  });
  return result;
}

Array sdf_grid(const Shape& shape, const std::array<std::int64_t, 3>& resolution,
               const GridOptions& options) {
  for (const std::int64_t nodes : resolution) {
    if (nodes < 2) fail("the resolution must be at least 2, not {}", nodes);
  }
  const Bounds box = options.bounds.value_or(shape.bounds());
  check_bounds(box);
  const Array grid(DType::float32, {resolution.begin(), resolution.end()});
  const ColumnView output(grid.reshaped({static_cast<std::int64_t>(grid.size())}));
  if (shape.body().airtight) shape.body().solid.prepare();
  parallel_ranges("measuring", grid.size(), block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Columns block(7, end - begin);
    for (std::size_t i = begin; i < end; ++i) {
      std::size_t rest = i;
      for (int axis = 2; axis >= 0; rest /= resolution[axis--]) {
        const double share = static_cast<double>(rest % resolution[axis]) / (resolution[axis] - 1);
        block[axis][i - begin] = std::lerp(box.low[axis], box.high[axis], share);
      }
    }
    field_block(shape.body(), DType::float32, 0, end - begin, block, false);
    output.write_from(begin, end - begin, block[3]);
  });
  return grid;
}

}  // namespace headrace
