#include "recipe/item_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "sample/collector.hpp"
#include "sample/gpu_sampler.hpp"
#include "sample/output.hpp"
#include "sample/plans.hpp"

namespace headrace {
namespace {

constexpr std::array<std::string_view, 3> sample_type_names{"surface", "volume", "near_surface"};

bool has_bounds(const GeometryOptions& options) {
  return std::ranges::any_of(options.bounds, [](const auto& ends) { return ends.has_value(); });
}

void require_among(const std::vector<std::string>& requested,
                   const std::vector<std::string>& offered) {
  for (const std::string& name : requested) {
    if (std::ranges::count(offered, name) == 0) {
      fail("requested_vars has '{}', which is not among those on offer: {}", name,
           fmt::join(offered, ", "));
    }
  }
}

/// Whether any column that starts so is wanted. A filter may read them all.
bool needs(const GeometryOptions& options, std::string_view prefix) {
  return options.filter || options.requested_vars.empty() ||
         std::ranges::any_of(options.requested_vars,
                             [&](const std::string& name) { return name.starts_with(prefix); });
}

/// `box`, with the axes that `options` give in place of its own.
Bounds narrowed(Bounds box, const GeometryOptions& options) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (const auto& ends = options.bounds[axis]) {
      box.low[axis] = ends->front();
      box.high[axis] = ends->back();
    }
  }
  return box;
}

/// The points of sample_interior without their distances, which are nearly all of a mesh's cost.
Batch interior_points(const Shape& shape, std::int64_t count, const InteriorOptions& options) {
  using namespace sample;
  const auto body = shape::body_of(shape);
  const auto plan = plan_for(*body, options);
  const std::vector<std::string>& parameters = body->space().names();
  std::vector<std::string> names = vector_names("", shape.dims());
  names.insert(names.end(), parameters.begin(), parameters.end());
  Output output(count, options.dtype);
  Collector(*plan, shape.dims(), options.sequence, Key(options.seed).child(Purpose::interior),
            output.precision())
      .collect(count, output.add(names));
  output.add_area(plan->measure(), parameters.size());
  return output.finish(shape.parameterization());
}

template <class Options>
Options with_shared(Options own, const GeometryOptions& options, const Item& item) {
  own.criteria = options.criteria;
  if (options.filter) own.filter = std::cref(options.filter);
  own.seed = item.item_seed();
  own.sequence = options.sequence;
  own.dtype = options.dtype;
  return own;
}

InteriorOptions interior_options(const Shape& shape, const GeometryOptions& options,
                                 const Item& item) {
  InteriorOptions own{.flip_interior = options.flip_interior,
                      .compute_sdf_derivatives = needs(options, "sdf__")};
  if (has_bounds(options)) own.bounds = narrowed(shape.bounds(), options);
  return with_shared(own, options, item);
}

BoundaryOptions boundary_options(const GeometryOptions& options, const Item& item) {
  return with_shared(BoundaryOptions{.parts = options.parts}, options, item);
}

Batch draw(const Shape& shape, const GeometryOptions& options, const Item& item) {
  if (options.sample_type == SampleType::volume) {
    const InteriorOptions interior = interior_options(shape, options, item);
    return needs(options, "sdf") ? sample_interior(shape, options.num_points, interior)
                                 : interior_points(shape, options.num_points, interior);
  }
  const BoundaryOptions boundary = boundary_options(options, item);
  return options.sigma ? sample_near_surface(shape, options.num_points, *options.sigma, boundary)
                       : sample_boundary(shape, options.num_points, boundary);
}

}  // namespace

SampleType parse_sample_type(std::string_view name) {
  const auto* found = std::ranges::find(sample_type_names, name);
  if (found == sample_type_names.end()) {
    fail("sample_type '{}' is not one of {}", name, fmt::join(sample_type_names, ", "));
  }
  return static_cast<SampleType>(found - sample_type_names.begin());
}

namespace recipe {

void check_options(const GeometryOptions& options) {
  const SampleType type = options.sample_type;
  const auto refuse_if = [type](bool misplaced, const char* option, const char* home) {
    if (!misplaced) return;
    fail("{} is for the sample_type {}, not '{}'", option, home,
         sample_type_names[static_cast<std::size_t>(type)]);
  };
  refuse_if(options.flip_interior && type != SampleType::volume, "flip_interior", "'volume'");
  refuse_if(has_bounds(options) && type != SampleType::volume, "bounds", "'volume'");
  refuse_if(!options.parts.empty() && type == SampleType::volume, "part",
            "'surface' or 'near_surface'");
  refuse_if(options.sigma && type != SampleType::near_surface, "sigma", "'near_surface'");
  if (type == SampleType::near_surface && !options.sigma) {
    fail("the sample_type 'near_surface' needs sigma, the points' spread in the shape's units");
  }
  if (options.sigma && (!(*options.sigma >= 0) || !std::isfinite(*options.sigma))) {
    fail("sigma is {}; it must be finite and not negative", *options.sigma);
  }
  if (options.num_points < 1) fail("num_points is {}; it must be at least 1", options.num_points);
  if (options.cache_bytes < 0)
    fail("cache_bytes is {}; it cannot be negative", options.cache_bytes);
  if (options.criteria && !options.criteria->is_condition()) {
    fail("criteria must be a condition, such as 'x > 0', not '{}'", options.criteria->text());
  }
  if (options.backend.is_cuda) sample::refuse_filter_on_gpu(options.filter);
  sample::precision_of(options.dtype);
  sample::checked_box(narrowed({.high = {1, 1, 1}}, options), 3);
}

void check_fit(const GeometryOptions& options, int dims, const Parameterization& parameters) {
  for (int axis = dims; axis < 3; ++axis) {
    if (options.bounds[axis]) fail("bounds has {}, but the shape is {}-D", "xyz"[axis], dims);
  }
  if (options.requested_vars.empty() || options.sampler) return;

  std::vector<std::string> offered = sample::vector_names("", dims);
  const auto offer = [&](const std::vector<std::string>& names) {
    offered.insert(offered.end(), names.begin(), names.end());
  };
  const bool on_surface = options.sample_type == SampleType::surface;
  if (!on_surface) offer({"sdf"});
  offer(sample::vector_names(on_surface ? "normal_" : "sdf__", dims));
  if (options.sample_type != SampleType::near_surface) offer({"area"});
  offer(parameters.names());
  require_among(options.requested_vars, offered);
}

Batch sample_item(const Shape& shape, const GeometryOptions& options, const Item& item) {
  Batch all = options.sampler ? options.sampler(shape, item) : draw(shape, options, item);
  if (options.requested_vars.empty()) return all;
  if (options.sampler) require_among(options.requested_vars, all.names());
  Batch requested;
  for (const std::string& name : options.requested_vars) requested.set(name, all.at(name));
  return requested;
}

Batch sample_items(cuda::Device& device, std::span<const Shape> shapes,
                   const GeometryOptions& options, std::span<const Item> items) {
  sample::GpuSampler sampler(device, options.num_points, options.dtype, options.requested_vars);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (options.sample_type == SampleType::volume) {
      sampler.add_interior(shapes[i], interior_options(shapes[i], options, items[i]));
    } else if (options.sigma) {
      sampler.add_near_surface(shapes[i], *options.sigma, boundary_options(options, items[i]));
    } else {
      sampler.add_boundary(shapes[i], boundary_options(options, items[i]));
    }
  }
  return std::move(sampler).finish();
}

}  // namespace recipe
}  // namespace headrace
