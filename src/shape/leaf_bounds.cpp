#include "shape/leaf_bounds.hpp"

#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "shape/formulas.hpp"

namespace headrace::shape {
namespace {

using math::Vec3d;

/// A few of the mesh's vertices that hold its extremes once it is placed, or else its box's
/// corners.
std::vector<Lump> hull_of(const Mesh& mesh, const Placement& placement,
                          const ParameterSpace& space) {
  constexpr std::size_t few = 16;
  std::vector<Vec3d> points;
  const Formulas turn(std::span<const Expr>(operands_of(placement)).first(9), space);
  const auto zeros = std::ranges::count(turn.constants(), 0.0);
  if (mesh.vertices().size() <= few) {
    for (const Point& vertex : mesh.vertices()) points.push_back(math::to_vec3(vertex));
  } else if (turn.varies() || zeros == 6) {
    for (int i = 0; i < 8; ++i) points.push_back(Box::of(mesh.info().bounds).corner(i));
  } else {
    const auto entries = turn.constants();
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d direction{entries[axis], entries[3 + axis], entries[6 + axis]};
      const auto [least, greatest] = std::ranges::minmax(
          mesh.vertices(), {}, [&](const Point& p) { return dot(math::to_vec3(p), direction); });
      points.insert(points.end(), {math::to_vec3(least), math::to_vec3(greatest)});
    }
  }
  std::vector<Lump> hull;
  hull.reserve(points.size());
  for (const Vec3d& point : points) hull.push_back({math::to_vec3<Expr>(point)});
  return hull;
}

}  // namespace

Box outline_of(const LeafSpec& leaf, const ParameterSpace& space) {
  if (leaf.mesh == nullptr && leaf.primitive == nullptr) return {};
  const Placement placement = leaf.placement.value_or(unmoved());
  std::vector<Expr> ends;
  for (const Lump& lump : leaf.mesh == nullptr
                              ? leaf.primitive->hull
                              : hull_of(leaf.mesh->solid->mesh(), placement, space)) {
    const Vector centre = placement.apply(lump.centre);
    for (int axis = 0; axis < 3; ++axis) {
      const Expr x = lump.along_x * placement.axes[0][axis];
      const Expr y = lump.along_y * placement.axes[1][axis];
      const Expr reach = (sqrt(x * x + y * y) + lump.ball) * placement.scale;
      ends.insert(ends.end(), {centre[axis] - reach, centre[axis] + reach});
    }
  }

  Box outline;
  const std::vector<expr::Interval> ranges = Formulas(ends, space).ranges(space);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (!std::isfinite(ranges[i].high - ranges[i].low)) {
      fail("a {} has a size or place that is not finite for some values of its parameters: {}",
           leaf.mesh == nullptr ? leaf.primitive->name : "mesh", ends[i].text());
    }
    const int axis = static_cast<int>(i / 2 % 3);
    outline.low[axis] = std::min(outline.low[axis], ranges[i].low);
    outline.high[axis] = std::max(outline.high[axis], ranges[i].high);
  }
  return outline;
}

Box extent_of(const LeafSpec& leaf, const Box& outline, int dims, const ParameterSpace& space) {
  if (leaf.mesh != nullptr) return outline;
  if (leaf.primitive == nullptr) return Box::everything();
  if (leaf.primitive->outline.empty()) return outline;

  Box extent = outline;
  const auto turn = Formulas(operands_of(leaf.placement.value_or(unmoved())), space).ranges(space);
  for (int own = 0; own < dims; ++own) {
    const bool falls = leaf.primitive->operands[own].value() == -HUGE_VAL;
    const bool rises = leaf.primitive->operands[3 + own].value() == HUGE_VAL;
    for (int axis = 0; axis < dims; ++axis) {
      const auto [low, high] = turn[3 * own + axis];
      if ((rises && high > 0) || (falls && low < 0)) extent.high[axis] = HUGE_VAL;
      if ((rises && low < 0) || (falls && high > 0)) extent.low[axis] = -HUGE_VAL;
    }
  }
  return extent;
}

}  // namespace headrace::shape
