#include "shape/normalize.hpp"

#include <algorithm>
#include <cmath>

#include "shape/compiled_shape.hpp"

namespace headrace::shape {
namespace {

/// The radii of balls about one centre that hold a set, its complement and its boundary.
struct Radii {
  double set = 0, complement = HUGE_VAL, boundary = 0;
};

/// Of a leaf's boundary.
double radius_of_leaf(const CompiledShape& shape, std::size_t number, const math::Vec3d& centre) {
  const Instance& instance = shape.csg().instances[number];
  const kernel::Leaf& leaf = shape.program().leaves[number];
  double radius = 0;
  if (instance.leaf == nullptr) return radius;
  if (const Mesh* const mesh = instance.leaf->mesh(); mesh != nullptr && !leaf.placement.varies()) {
    const math::Similarity<double> placement = simd::fixed_placement(leaf.placement);
    for (const Point& vertex : mesh->vertices())
      radius = std::max(radius, length(placement.apply(math::to_vec3(vertex)) - centre));
    return radius;
  }
  const Placement placement = instance.placement.value_or(Placement::identity());
  std::vector<Expr> reaches;
  for (const Lump& lump : instance.leaf->hull({})) {
    const Vector offset = placement.apply(lump.centre) - math::to_vec3<Expr>(centre);
    const Expr x = dot(placement.axes[0], offset), y = dot(placement.axes[1], offset);
    const Expr z = dot(placement.axes[2], offset);
    for (const Expr& along : {lump.along_x, lump.along_y}) {
      const Expr aside = sqrt(x * x + y * y) + along * placement.scale;
      reaches.push_back(sqrt(aside * aside + z * z) + lump.ball * placement.scale);
    }
  }
  for (const expr::Interval& each : ranges(reaches, shape.space()))
    radius = std::max(radius, each.high);
  return radius;
}

Radii radii_of(const CompiledShape& shape, Term term, const math::Vec3d& centre) {
  Radii all;
  if (term.is_leaf) {
    all.boundary = radius_of_leaf(shape, term.index, centre);
    all.set = shape.leaf_bounds()[term.index].solid.is_finite() ? all.boundary : HUGE_VAL;
  } else {
    for (const Term& operand : shape.csg().unions[term.index]) {
      const Radii own = radii_of(shape, operand, centre);
      all = {std::max(all.set, own.set), std::min(all.complement, own.complement),
             std::max(all.boundary, own.boundary)};
    }
    all.boundary = std::min({all.boundary, all.set, all.complement});
  }
  if (term.negated) std::swap(all.set, all.complement);
  return all;
}

}  // namespace

NormalizedShape normalized(const Shape& shape, Normalize fit) {
  const std::shared_ptr<const CompiledShape> own = compiled(shape);
  const math::Aabb& box = own->bounds();
  const math::Vec3d centre = box.centre();
  const double scale =
      fit == Normalize::unit_box
          ? box.longest_side()
          : std::min(box.diagonal() / 2, radii_of(*own, own->csg().root, centre).boundary);
  if (!std::isnormal(scale)) fail("the shape has no extent to normalize");
  return {shape.translate({-centre.x, -centre.y, -centre.z}).scale(1 / scale),
          {centre.x, centre.y, centre.z},
          scale};
}

}  // namespace headrace::shape
