#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "backend/cpu/run.hpp"
#include "base/fail.hpp"
#include "sample/plan.hpp"
#include "simd/uniform_stream.hpp"

namespace headrace {
namespace {

/// How many values of float32 must span a set's size, and how many its thinnest side.
constexpr double least_values_across = 1000;
constexpr double least_values_through = 100;
/// How many must span a mere gap: an offset's deviation, or the space between a wall's faces.
constexpr double least_values_between = 4;
/// A region that spans fewer values is far from the origin for its size, so its details are looked
/// into.
constexpr double ample_values = 1e5;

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
std::optional<Unresolved> find_unresolved(double length, const math::Aabb& box, int solid_axes) {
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

/// What a fixed sample of a plan's points shows.
struct Probe {
  math::Aabb box{};
  /// For a volume, the side of a cube whose points lie as deep on average, which shows the
  /// size of its pieces however many there are.
  double thickness = 0;
};

Probe probe(const Plan& plan) {
  constexpr std::size_t count = 64;
  const int dims = plan.shape().dims();
  const bool is_volume = !plan.flat().is_boundary();
  simd::Columns table(4, count);
  std::vector<kernel::Output> outputs;
  if (is_volume) outputs.push_back({kernel::Quantity::value, 0, {table[3]}});
  for (int axis = 0; axis < dims; ++axis)
    outputs.push_back({kernel::Quantity::point, axis, {table[axis]}});
  const simd::UniformStream stream(Sequence::random, Key(0).child(Purpose::measure),
                                   plan.flat().draws);
  cpu::run({.program = plan.shape().program(),
            .evaluates = is_volume,
            .outputs = math::span_of(outputs),
            .plan = plan.flat(),
            .stream = stream.view()},
           count);

  Probe found;
  for (std::size_t row = 0; row < count; ++row) {
    math::Vec3d point{};
    for (int axis = 0; axis < dims; ++axis) point[axis] = table[axis][row];
    found.box.add(point);
    if (is_volume) found.thickness += 2 * (dims + 1) * std::abs(table[3][row]) / count;
  }
  return found;
}

/// For a region that is far from the origin: thin pieces of a volume, or faces that would merge.
std::optional<Unresolved> find_thin(const Probe& found, const math::Aabb& region, bool is_volume) {
  const double magnitude = found.box.magnitude();
  if (found.thickness > 0 && found.thickness < least_values_through * float32_spacing(magnitude)) {
    return Unresolved{found.thickness, magnitude};
  }
  for (int axis = 0; axis < 3 && !is_volume; ++axis) {
    const double side = region.sides()[axis];
    const double far = std::max(-region.low[axis], region.high[axis]);
    const bool is_flat = side <= 1e-12 * far;
    if (!is_flat && side < least_values_between * float32_spacing(far))
      return Unresolved{side, far};
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const char* what, const Unresolved& fault) {
  fail(
      "float32 cannot resolve the shape: {} {:g}, and it lies {:g} from the origin, where float32 "
      "has steps of {:g}; use dtype float64, or translate the shape to the origin",
      what, fault.length, fault.magnitude, float32_spacing(fault.magnitude));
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

void require_float32_resolves(const Plan& plan, double kept) {
  require_parameters_resolved(plan.shape().space());

  const int dims = plan.shape().dims();
  const bool is_volume = !plan.flat().is_boundary();
  const int own_dims = is_volume ? dims : dims - 1;
  const math::Aabb& region = plan.box();
  const double longest = region.longest_side();
  const bool is_far = longest < ample_values * float32_spacing(region.magnitude());
  // The probe cannot see where a filter's points lie, which matters unless all are far.
  const double measure = plan.measure() * (is_far ? kept : 1);
  const double length =
      own_dims > 0 ? std::min(longest, std::pow(measure, 1.0 / own_dims)) : longest;
  const int solid_axes = is_volume ? dims : 0;
  if (!is_far && !find_unresolved(length, region, solid_axes)) return;

  // The set may lie much nearer the origin than the region's corners, as a body in a tunnel does.
  const Probe found = probe(plan);
  auto fault = find_unresolved(length, found.box, solid_axes);
  if (!fault && is_far) fault = find_thin(found, region, is_volume);
  if (fault) refuse("what is sampled has a size of", *fault);
}

void require_float32_resolves_offsets(const Plan& plan, double sigma) {
  const auto is_lost_in = [sigma](const math::Aabb& box) {
    return sigma > 0 && sigma < least_values_between * float32_spacing(box.magnitude());
  };
  if (!is_lost_in(plan.box())) return;
  const math::Aabb box = probe(plan).box;
  if (is_lost_in(box)) refuse("sigma is", {sigma, box.magnitude()});
}

}  // namespace sample
}  // namespace headrace
