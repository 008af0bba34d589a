#include "shape/sweep.hpp"

#include <algorithm>
#include <map>

#include "brep/boundary.hpp"
#include "shape/compiled_shape.hpp"
#include "shape/symbolic_box.hpp"
#include "simd/hit_columns.hpp"

namespace headrace::shape {
namespace {

constexpr double full_turn = 2 * math::pi;

/// Whether the set, or if `negated` its complement, may hold points above an extrusion's top. There
/// only the half-spaces of lines do not end.
bool may_overrun(const FlatCsg& csg, Term term, bool negated) {
  negated = negated != term.negated;
  if (term.is_leaf) {
    const Leaf* const leaf = csg.instances[term.index].leaf;
    return negated || leaf == nullptr || leaf->traits().is_sheet;
  }
  const auto of_inner = [&](Term inner) { return may_overrun(csg, inner, negated); };
  const std::vector<Term>& terms = csg.unions[term.index];
  return negated ? std::ranges::all_of(terms, of_inner) : std::ranges::any_of(terms, of_inner);
}

/// A rectangle in place of a line's half-plane or a channel's strip. Its other sides lie beyond
/// `box`, which holds the profile.
Primitive closed_off(const Primitive& open, const Placement& placement, const SymbolicBox& box) {
  const Expr scale = greatest({placement.scale, 1e-100});
  const Vector middle = (box.low + box.high) * Expr(0.5) - placement.offset;
  const Expr reach = 0.5371 * length(box.high - box.low) / scale;
  std::vector<Expr> corners = open.operands;
  for (int i : {0, 1, 3, 4}) {
    if (std::abs(open.operands[i].value().value_or(0)) < HUGE_VAL) continue;
    const Expr centre = dot(placement.axes[i % 3], middle) / scale;
    // The side across may be real, and then this one must lie beyond it too.
    const Expr& across = open.operands[(i + 3) % 6];
    const bool is_real = std::abs(across.value().value_or(0)) < HUGE_VAL;
    const Expr from = is_real ? (i < 3 ? least : greatest)({centre, across}) : centre;
    corners[i] = i < 3 ? from - reach : from + reach;
  }
  corners[2] = corners[5] = 0;
  Primitive closed = primitive_named("rectangle", std::move(corners));
  closed.parts = {open.parts[0], open.parts[0], open.parts[0], open.parts.back()};
  return closed;
}

/// A prism over a sector, just large enough for the sweep of a profile within `box`.
Primitive wedge(const SymbolicBox& box, const Expr& angle) {
  constexpr int chords = 8;
  const Expr radius = 1.0137 * box.high.x / Expr::call("cos", {angle / (2 * chords)});
  std::vector<Expr> corners{0, 0, 0};
  for (int i = 0; i <= chords; ++i) {
    const auto [cosine, sine] = cosine_and_sine(angle * (1.0 * i / chords));
    corners.insert(corners.end(), {radius * cosine, radius * sine, 0});
  }
  const Expr height = box.high.y - box.low.y;
  Primitive solid = extruded(primitive_named("polygon", std::move(corners)),
                             box.low.y - 0.0071 * height, 1.0193 * height);
  solid.requirements.clear();
  // Only the two faces at the axis can be on the boundary, so no other is sampled.
  solid.patches.resize(solid.parts.size(), solid.patches[1]);
  for (std::size_t i = 1; i < solid.parts.size(); ++i) {
    solid.parts[i] = "angle_max";
    if (i != chords + 1) solid.patches[i].density = 0;
  }
  solid.parts[0] = "angle_min";
  return solid;
}

class Sweeper {
 public:
  explicit Sweeper(const FlatCsg& profile) : profile_(profile), solid_{profile, {}} {
    solid_.csg.dims = 3;
  }

  SweptSolid extrude(const Expr& height) && {
    const FlatCsg& csg = profile_;
    if (!is_union_of_sheets(csg, csg.root) && may_overrun(csg, csg.root, false)) {
      fail(
          "a profile that is a complement or holds a line's half-plane cannot be extruded; "
          "intersect it with a rectangle first");
    }
    note(height, "the height of an extrusion must be positive");
    // The copies of one primitive share their prism.
    std::map<std::pair<const Leaf*, double>, const Leaf*> prisms;
    for (Instance& instance : solid_.csg.instances) {
      if (instance.leaf == nullptr) continue;
      const Expr scale = instance.placement ? greatest({instance.placement->scale, 1e-100}) : 1;
      const Leaf*& prism = prisms[{instance.leaf, scale.value().value_or(0)}];
      if (prism == nullptr || !scale.value())
        prism = own(extruded(primitive_of(*instance.leaf), 0, height / scale));
      instance.leaf = prism;
      const std::vector<std::string>& parts = prism->traits().parts;
      instance.parts.insert(instance.parts.end(), parts.begin() + std::ssize(instance.parts),
                            parts.end());
    }
    return std::move(solid_);
  }

  SweptSolid revolve(const Expr& angle) && {
    const SymbolicBox box = box_around(profile_);
    if (!box.is_closed) {
      fail(
          "a profile that is a line, a channel or a complement has no ends, and cannot be "
          "revolved; intersect it with a rectangle first");
    }
    note(angle, "the angle of a revolution must be positive");
    // A full turn may have been rounded up.
    note(full_turn * (1 + 1e-4) - angle, fmt::format("the angle of a revolution is in radians, and "
                                                     "is {}; 2 pi less that must not be negative",
                                                     angle.text()));
    for (Instance& instance : solid_.csg.instances) {
      if (instance.leaf == nullptr) continue;
      const Placement placement =
          std::exchange(instance.placement, {}).value_or(Placement::identity());
      Primitive flat = primitive_of(*instance.leaf);
      flat.parts = instance.parts;
      Primitive solid =
          revolved(flat.patch_bounds.empty() ? flat : closed_off(flat, placement, box), placement);
      std::ranges::copy(solid.requirements, std::back_inserter(solid_.csg.requirements));
      instance.parts = solid.parts;
      if (solid.patches.empty()) instance.gate = Expr::truth(false);
      instance.leaf = solid.patches.empty() ? nullptr : own(std::move(solid));
    }
    if (box.high.x.value().value_or(1) > 0) cut_to(angle, box);
    return std::move(solid_);
  }

 private:
  const Leaf* own(Primitive primitive) {
    return solid_.leaves.emplace_back(make_primitive_leaf(std::move(primitive))).get();
  }

  void note(const Expr& size, std::string demand) {
    check_number(size, "a sweep");
    require(solid_.csg.requirements, {size, std::move(demand)});
    std::ranges::copy(size.variables(), std::back_inserter(solid_.csg.variables));
  }

  void cut_to(const Expr& angle, const SymbolicBox& box) {
    const Expr is_full = angle > full_turn * (1 - 1e-7);
    if (is_full.value() == 1) return;
    const Leaf* const leaf = own(wedge(box, where(is_full, math::pi, angle)));
    FlatCsg& csg = solid_.csg;
    Term kept = csg.add_leaf({.leaf = leaf, .parts = leaf->traits().parts});
    if (!is_full.value()) kept = csg.add_union({kept, csg.add_leaf({.gate = is_full})});
    csg.root = ~csg.add_union({~csg.root, ~kept});
  }

  const FlatCsg& profile_;
  SweptSolid solid_;
};

}  // namespace

std::shared_ptr<const SweptSolid> swept(const Sweep& sweep, const NodePtr& profile) {
  const bool extrudes = sweep.kind == Sweep::Kind::extrude;
  if (profile->dims != 2)
    fail("{} needs a 2-D profile, and this shape is {}-D", extrudes ? "extrude" : "revolve",
         profile->dims);
  Sweeper sweeper(flat_csg_of(Shape(profile)));
  SweptSolid solid = extrudes ? std::move(sweeper).extrude(sweep.extent)
                              : std::move(sweeper).revolve(sweep.extent);
  if (!extrudes) solid.csg.revolved.push_back(profile);
  return std::make_shared<const SweptSolid>(std::move(solid));
}

void check_clear_of_axis(const Shape& profile) {
  const std::shared_ptr<const CompiledShape> own = compiled(profile);
  const math::Aabb& box = own->bounds();
  const double slack = 1e-7 * box.diagonal();
  if (box.low.x >= -slack) return;
  // CSG may have cut off what the box has there. Seen from far enough, the closest point is the
  // leftmost.
  const ParameterSpace& space = own->space();
  const std::size_t count = space.scenario_count();
  for (std::size_t first = 0; first < count; first += simd::block_size) {
    simd::Scratch scratch;
    const simd::Rows rows =
        space.scenarios(first, std::min(simd::block_size, count - first), scratch);
    const simd::HitColumns hit = simd::hit_columns(kernel::Detail::closest, rows.count, scratch);
    for (std::size_t i = 0; i < rows.count; ++i) {
      simd::set_row(rows.points, i, {-1e6 * box.diagonal(), box.centre().y, 0});
      hit.value[i] = 1;
    }
    own->boundary({})->find_closest(rows, kernel::Precision::full, nullptr, hit);
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (std::isinf(hit.value[i]) || hit.closest.x[i] >= -slack) continue;
      fail(
          "the profile crosses its axis: it reaches x = {:g}{}, and revolve takes x as the radius; "
          "move it, or cut off what lies at negative x",
          hit.closest.x[i], count > 1 ? " for some values of the parameters" : "");
    }
  }
}

}  // namespace headrace::shape
