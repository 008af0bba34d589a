#include "sample/request.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include <fmt/ranges.h>

#include "backend/backend.hpp"
#include "base/columns.hpp"
#include "base/fail.hpp"
#include "query/arguments.hpp"

namespace headrace {
namespace {

constexpr std::array<std::string_view, 5> sample_type_names{"surface", "volume", "near_surface",
                                                            "edges", "grid"};

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// The columns that `extra` adds.
query::Schema extra_columns(const SampleRequest& request, int dims) {
  query::Schema schema;
  for (const std::string& name : request.extra) {
    const auto info = std::ranges::find(query::quantities(), name, &query::QuantityInfo::extra);
    if (name.empty() || info == query::quantities().end()) {
      std::vector<std::string_view> known;
      for (const auto& each : query::quantities()) {
        if (!each.extra.empty()) known.push_back(each.extra);
      }
      fail("extra has '{}', which is not one of {}", name, fmt::join(known, ", "));
    }
    if (std::ranges::count(schema, info->quantity, &query::ColumnSpec::quantity) > 0) continue;
    query::append(schema, info->quantity, dims, request.dtype);
  }
  return schema;
}

bool names_extra_column(const SampleRequest& request) {
  return std::ranges::any_of(extra_columns(request, 3),
                             [&](const auto& column) { return has(request.columns, column.name); });
}

/// Throws if an option is set that the request's type has no use for.
void refuse_misplaced(const SampleRequest& request) {
  const auto only_for = [&](bool is_set, const char* option,
                            std::initializer_list<SampleType> homes) {
    if (!is_set || std::ranges::count(homes, request.type) > 0) return;
    const auto name = [](SampleType type) {
      return sample_type_names[static_cast<std::size_t>(type)];
    };
    fail("{} is for the sample_type '{}', not '{}'", option,
         fmt::join(homes | std::views::transform(name), "' or '"), name(request.type));
  };
  using enum SampleType;
  only_for(request.flip_interior, "flip_interior", {volume});
  only_for(request.bounds != AxisRanges{}, "bounds", {volume, grid});
  only_for(!request.parts.empty(), "part", {surface, near_surface});
  only_for(!request.distance_to.empty(), "distance_to", {volume, near_surface, grid});
  only_for(!request.sigma.empty(), "sigma", {near_surface});
  only_for(request.angle.has_value(), "angle", {edges});
  only_for(!request.resolution.empty(), "resolution", {grid});
  only_for(request.criteria || request.filter, "criteria", {surface, volume, near_surface});
  only_for(request.density || request.density_function, "density", {surface, volume});
  only_for(!request.partner.empty(), "partner", {surface});
  only_for(!request.extra.empty(), "extra", {surface, volume, near_surface});
  only_for(request.count != SampleRequest().count, "num_points",
           {surface, volume, near_surface, edges});
  only_for(request.sequence != Sequence::random, "sequence",
           {surface, volume, near_surface, edges});
  only_for(kind_of(request.backend) != kind_of(Backend()), "a GPU as backend",
           {surface, volume, near_surface, grid});
}

void check_density_and_partner(const SampleRequest& request) {
  if (request.density && request.density_function)
    fail("give the density as a formula or as a function, not both");
  if (request.density && request.density->is_condition()) {
    fail(
        "density must be a number, such as '1 / (sdf + 0.01)', not the condition {}; pass that as "
        "criteria",
        request.density->text());
  }
  if (!request.partner.empty() && request.parts.empty())
    fail("partner needs part, which names the side that the points are drawn on");
  if (request.density || request.density_function)
    backend::require_cpu(request.backend, "draw with a density");
  if (!request.partner.empty()) backend::require_cpu(request.backend, "pair periodic points");
}

}  // namespace

SampleType parse_sample_type(std::string_view name) {
  const auto* found = std::ranges::find(sample_type_names, name);
  if (found == sample_type_names.end()) {
    fail("sample_type '{}' is not one of {}", name, fmt::join(sample_type_names, ", "));
  }
  return static_cast<SampleType>(found - sample_type_names.begin());
}

Sequence parse_sequence(std::string_view name) {
  if (name == "random") return Sequence::random;
  if (name == "halton") return Sequence::halton;
  if (name == "sobol") return Sequence::sobol;
  fail("sequence '{}' is not one of random, halton, sobol", name);
}

std::optional<Bounds> narrowed(Bounds box, const AxisRanges& ranges, int dims) {
  if (ranges == AxisRanges{}) return std::nullopt;
  for (int axis = 0; axis < 3; ++axis) {
    const auto& ends = ranges[axis];
    if (!ends) continue;
    if (axis >= dims)
      fail("bounds has the key '{}', but the shape is {}-D", axis_names[axis], dims);
    box.low[axis] = ends->front();
    box.high[axis] = ends->back();
  }
  return box;
}

void check_request(const SampleRequest& request) {
  refuse_misplaced(request);
  if (request.type == SampleType::near_surface && request.sigma.empty()) {
    fail("the sample_type 'near_surface' needs sigma, the points' spread in the shape's units");
  }
  if (request.type == SampleType::grid && request.resolution.empty())
    fail("the sample_type 'grid' needs resolution, the number of nodes along each axis");
  for (const double sigma : request.sigma) {
    if (!(sigma >= 0) || !std::isfinite(sigma))
      fail("sigma is {}; it must be finite and not negative", sigma);
  }
  for (const std::int64_t nodes : request.resolution) query::check_resolution(nodes);
  if (const double angle = request.angle.value_or(0); !(angle >= 0 && angle < std::numbers::pi))
    fail("angle is {}; it must be in radians, from 0 to below pi", angle);
  if (request.count < 0) fail("the number of points is {}; it cannot be negative", request.count);
  if (request.count > std::int64_t{1} << 48) {
    fail("the number of points is {}; no memory holds that", request.count);
  }
  if (request.criteria && !request.criteria->is_condition()) {
    fail("criteria must be a condition, such as 'x > 0', not the number {}",
         request.criteria->text());
  }
  check_density_and_partner(request);
  extra_columns(request, 3);
  if (!request.part_names.empty() && !sample::gives_parts(request)) {
    fail(
        "parts numbers the column 'part', which is not asked for; add 'part' to extra, or select "
        "what to sample with part");
  }
  for (auto name = request.part_names.begin(); name != request.part_names.end(); ++name) {
    if (std::find(request.part_names.begin(), name, *name) != name)
      fail("parts has '{}' twice", *name);
  }
  if (request.filter) require_callbacks(request.backend);
  query::precision_of(request.dtype);
  if (const auto bounds = narrowed({.high = {1, 1, 1}}, request.bounds, 3))
    query::checked_box(*bounds, 3);
}

namespace sample {

query::Schema schema_of(const SampleRequest& request, int dims,
                        std::span<const std::string> parameters) {
  using kernel::Quantity;
  query::Schema all;
  all.reserve(16);
  const auto offer = [&](Quantity quantity) { query::append(all, quantity, dims, request.dtype); };
  if (request.type == SampleType::grid) {
    offer(Quantity::value);
    parameters = {};
  } else {
    const bool on_boundary =
        request.type == SampleType::surface || request.type == SampleType::edges;
    offer(Quantity::point);
    offer(on_boundary ? Quantity::normal : Quantity::value);
    if (!on_boundary && request.gradient) offer(Quantity::gradient);
    if (request.type != SampleType::near_surface) offer(Quantity::weight);
  }
  if (!request.partner.empty()) offer(Quantity::partner);
  std::ranges::move(extra_columns(request, dims), std::back_inserter(all));
  for (int i = 0; i < std::ssize(parameters); ++i) {
    if (std::ranges::count(all, parameters[i], &query::ColumnSpec::name) > 0) {
      fail("parameter '{}' has the name of another column of the sample; rename it", parameters[i]);
    }
    all.push_back({parameters[i], Quantity::parameter, i, request.dtype});
  }
  if (request.columns.empty()) return all;

  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &query::ColumnSpec::name);
  query::Schema chosen;
  for (const std::string& name : chosen_columns(request, std::move(names))) {
    chosen.push_back(*std::ranges::find(all, name, &query::ColumnSpec::name));
  }
  return chosen;
}

std::vector<std::string> chosen_columns(const SampleRequest& request,
                                        std::vector<std::string> offered) {
  if (request.columns.empty()) return offered;
  std::vector<std::string> chosen;
  for (const std::string& name : request.columns) {
    if (!has(offered, name)) {
      fail("requested_vars has '{}', which is not among those on offer: {}", name,
           fmt::join(offered, ", "));
    }
    if (!has(chosen, name)) chosen.push_back(name);
  }
  if (names_extra_column(request)) return chosen;
  for (const query::ColumnSpec& column : extra_columns(request, 3)) {
    if (has(offered, column.name)) chosen.push_back(column.name);
  }
  return chosen;
}

std::array<std::int64_t, 3> grid_nodes(const SampleRequest& request, int dims) {
  const std::vector<std::int64_t>& given = request.resolution;
  if (given.size() != 1 && std::ssize(given) != dims)
    fail("resolution must be one integer or {}, not {}", dims, given.size());
  std::array<std::int64_t, 3> nodes{1, 1, 1};
  for (int axis = 0; axis < dims; ++axis) nodes[axis] = given[axis % given.size()];
  return nodes;
}

bool gives_parts(const SampleRequest& request) {
  return has(request.extra, "part") &&
         (has(request.columns, "part") || !names_extra_column(request));
}

}  // namespace sample
}  // namespace headrace
