#include "sample/resolution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.hpp"
#include "sample/collector.hpp"
#include "sample/criteria.hpp"
#include "sample/output.hpp"

namespace headrace {
namespace {

/// The values of float32 that must span a set's size, and those that must span its thinnest side.
constexpr double least_values_across = 1000;
constexpr double least_values_through = 100;

/// The gap between neighbouring values of float32 at that magnitude.
double float32_spacing(double magnitude) {
  using Limits = std::numeric_limits<float>;
  if (!(magnitude <= Limits::max())) return HUGE_VAL;
  return std::ldexp(Limits::epsilon(), std::ilogb(std::max<double>(magnitude, Limits::min())));
}

}  // namespace

bool float32_resolves(double length, double magnitude) {
  return length >= least_values_across * float32_spacing(magnitude);
}

namespace sample {
namespace {

/// A length that float32 cannot resolve at a magnitude.
struct Unresolved {
  double length, magnitude;
};

/// For a set of size `length` that reaches over `box`. Its first `solid_axes` have a thickness.
std::optional<Unresolved> find_unresolved(double length, const shape::Box& box, int solid_axes) {
  if (length > 0 && !float32_resolves(length, box.magnitude())) {
    return Unresolved{length, box.magnitude()};
  }
  for (int axis = 0; axis < solid_axes; ++axis) {
    const double magnitude = std::max(-box.low[axis], box.high[axis]);
    if (box.sides()[axis] < least_values_through * float32_spacing(magnitude)) {
      return Unresolved{box.sides()[axis], magnitude};
    }
  }
  return std::nullopt;
}

/// The box around a fixed sample of the plan's points.
shape::Box sampled_box(const shape::Body& body, const Plan& plan, bool is_volume) {
  constexpr std::size_t count = 64;
  Output rows(count, DType::float64);
  std::vector<std::string> names = vector_names("", body.dims());
  for (auto& name : vector_names("normal_", is_volume ? 0 : body.dims())) names.push_back(name);
  names.insert(names.end(), body.space().names().begin(), body.space().names().end());
  const ColumnViews columns = rows.add(names);
  Collector(plan, body.dims(), Sequence::random, Key(0).child(Purpose::measure), rows.precision())
      .collect(count, columns);
  shape::Box box;
  for (std::size_t row = 0; row < count; ++row) {
    kernel::Vec3d point{};
    for (int axis = 0; axis < body.dims(); ++axis) point[axis] = columns[axis][row];
    box = box | shape::Box{point, point};
  }
  return box;
}

void require_parameters_resolved(const shape::ParameterSpace& space) {
  for (std::size_t i = 0; i < space.names().size(); ++i) {
    const auto [low, high] = space.intervals()[i];
    const double spacing = float32_spacing(std::max(-low, high));
    if (space.varies(i) && high - low < least_values_through * spacing) {
      fail(
          "float32 cannot resolve the parameter '{}': it runs from {} to {}, where float32 has "
          "steps of {:g}; use dtype float64, or subtract an offset from the parameter",
          space.names()[i], low, high, spacing);
    }
  }
}

}  // namespace

void require_float32_resolves(const shape::Body& body, const Plan& plan, const shape::Box& region,
                              bool is_volume) {
  require_parameters_resolved(body.space());
  const int own_dims = is_volume ? body.dims() : body.dims() - 1;
  const kernel::Vec3d sides = region.sides();
  double length = std::max({sides.x, sides.y, sides.z});
  if (own_dims > 0) length = std::min(length, std::pow(plan.measure(), 1.0 / own_dims));
  const int solid_axes = is_volume ? body.dims() : 0;
  if (!find_unresolved(length, region, solid_axes)) return;

  // The set may lie much nearer the origin than the region's corners, as a body in a tunnel does.
  const auto fault = find_unresolved(length, sampled_box(body, plan, is_volume), solid_axes);
  if (!fault) return;
  fail(
      "float32 cannot resolve the shape: what is sampled is {:g} across and lies {:g} from the "
      "origin, where float32 has steps of {:g}; use dtype float64, or translate the shape to the "
      "origin",
      fault->length, fault->magnitude, float32_spacing(fault->magnitude));
}

}  // namespace sample
}  // namespace headrace
