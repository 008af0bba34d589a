#include "shape/compiled_shape.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "math/bvh.hpp"

namespace headrace::shape {
namespace {

using math::Aabb;

/// All but the margin. Throws InvalidInput if the boundary is not finite.
LeafBounds bounds_of(const Instance& instance, const kernel::Leaf& compiled,
                     const ParameterSpace& space) {
  if (instance.leaf == nullptr) return {};
  const Placement placement = instance.placement.value_or(Placement::identity());
  Storage storage;
  const kernel::Formulas rotation =
      compile(std::span<const Expr>(operands_of(placement)).first(9), space, storage);

  std::vector<Expr> ends;
  const std::size_t known = rotation.varies() ? 0 : rotation.size;
  for (const Lump& lump : instance.leaf->hull({rotation.constants.data, known})) {
    const Vector centre = placement.apply(lump.centre);
    for (int axis = 0; axis < 3; ++axis) {
      const Expr x = lump.along_x * placement.axes[0][axis];
      const Expr y = lump.along_y * placement.axes[1][axis];
      const Expr reach = (sqrt(x * x + y * y) + lump.ball) * placement.scale;
      ends.insert(ends.end(), {centre[axis] - reach, centre[axis] + reach});
    }
  }
  Aabb box;
  const std::vector<expr::Interval> extremes = ranges(ends, space);
  for (std::size_t i = 0; i < extremes.size(); ++i) {
    if (!std::isfinite(extremes[i].high - extremes[i].low)) {
      fail("a {} has a size or place that is not finite for some values of its parameters: {}",
           instance.leaf->traits().name, ends[i].text());
    }
    const int axis = static_cast<int>(i / 2 % 3);
    box.low[axis] = std::min(box.low[axis], extremes[i].low);
    box.high[axis] = std::max(box.high[axis], extremes[i].high);
  }
  LeafBounds result{box, box};
  if (compiled.patch_bounds.size == 0) return result;

  // An open primitive is a box with some infinite limits, which the rotation carries to other axes.
  const auto limits = ranges(compiled.operands, space);
  const auto entries = ranges(rotation, space);
  const int dims = instance.leaf->traits().dims;
  for (int own = 0; own < dims; ++own) {
    const bool falls = limits[own].low == -HUGE_VAL;
    const bool rises = limits[3 + own].high == HUGE_VAL;
    for (int axis = 0; axis < dims; ++axis) {
      const auto [low, high] = entries[3 * own + axis];
      if ((rises && high > 0) || (falls && low < 0)) result.solid.high[axis] = HUGE_VAL;
      if ((rises && low < 0) || (falls && high > 0)) result.solid.low[axis] = -HUGE_VAL;
    }
  }
  return result;
}

/// What is known about where a set is.
struct SetBounds {
  Aabb solid = Aabb::everything();
  /// Outside this box, the signed distance is at most minus the distance to the box. The value of
  /// an intersection does not see the corners that it cuts, so this may be larger than `solid`.
  Aabb reach = Aabb::everything();
  /// The finite box that stands for the set, which for a complement is its operand's.
  Aabb nominal{};
  /// The set is the complement of something with a box of its own.
  bool is_cofinite = false;
};

struct TermBounds {
  SetBounds set, complement;

  const SetBounds& of(bool negated) const { return negated ? complement : set; }
};

TermBounds bounds_of_leaf(const LeafBounds& leaf) {
  const bool is_gate = leaf.boundary.is_empty();
  return {{leaf.solid, leaf.solid.grown(is_gate ? 0 : leaf.margin), leaf.boundary, is_gate},
          {.nominal = leaf.boundary, .is_cofinite = true}};
}

template <class BoundsOf>
TermBounds bounds_of_union(const std::vector<Term>& terms, const BoundsOf& bounds_of) {
  SetBounds any{{}, {}, {}, false};
  SetBounds none{.is_cofinite = true};
  for (const Term& term : terms) {
    const SetBounds& in = bounds_of(term).of(term.negated);
    any = {any.solid | in.solid, any.reach | in.reach, any.nominal | in.nominal,
           any.is_cofinite || in.is_cofinite};

    const SetBounds& out = bounds_of(term).of(!term.negated);
    none.solid = none.solid & out.solid;
    if (out.reach.diagonal() < none.reach.diagonal()) none.reach = out.reach;
    if (!out.is_cofinite) none.nominal = none.nominal | out.nominal;
    none.is_cofinite = none.is_cofinite && out.is_cofinite;
  }
  if (none.is_cofinite) none.nominal = any.nominal;
  none.nominal = none.nominal & none.solid;
  return {any, none};
}

bool is_union_of_sheets(const FlatCsg& csg) {
  const auto is_sheet = [](const Instance& one) { return one.leaf && one.leaf->traits().is_sheet; };
  return std::ranges::all_of(csg.instances, is_sheet) && !csg.root.negated &&
         (csg.root.is_leaf || std::ranges::none_of(csg.unions[csg.root.index], &Term::negated));
}

}  // namespace

CompiledShape::CompiledShape(const FlatCsg& csg, const Parameterization& parameterization)
    : csg_(csg),
      space_(parameterization, csg.variables),
      program_{
          .dims = csg.dims, .is_sheets = is_union_of_sheets(csg), .parameters = space_.view()} {
  check_requirements();
  compile_leaves();
  find_tolerance();
  compile_unions();
}

void CompiledShape::check_requirements() const {
  for (const auto& [size, demand] : csg_.requirements) {
    const auto [least, greatest] = ranges({&size, 1}, space_)[0];
    if (!(least >= -1e-12 * greatest && greatest > 0)) {
      fail("{}, but {} comes to {} for some values of the parameters", demand, size.text(), least);
    }
  }
}

void CompiledShape::compile_leaves() {
  std::unordered_map<std::string_view, std::int32_t> part_numbers{{"", -1}};
  for (std::int32_t i = 0; i < std::ssize(csg_.parts); ++i) part_numbers[csg_.parts[i]] = i;
  // The instances of one leaf share its operands.
  std::unordered_map<const Leaf*, kernel::Leaf> unplaced{{nullptr, {}}};
  std::vector<std::int32_t> parts;

  leaves_.reserve(csg_.instances.size());
  for (const Instance& instance : csg_.instances) {
    if (leaves_.size() % 1024 == 1023) {
      report_progress("assembling", static_cast<double>(leaves_.size()) / csg_.instances.size());
    }
    const auto [found, is_new] = unplaced.try_emplace(instance.leaf);
    if (is_new) found->second = instance.leaf->compile(space_, storage_);
    kernel::Leaf& leaf = leaves_.emplace_back(found->second);
    if (instance.placement) place(leaf, *instance.placement);
    if (instance.gate) leaf.gate = compile({&*instance.gate, 1}, space_, storage_);
    // Among solids, a sheet's normal points out of the solid, as the boundary sampler has it.
    if (!program_.is_sheets) leaf.normal_sign = 1;
    parts.clear();
    for (const std::string& part : instance.parts) parts.push_back(part_numbers.at(part));
    leaf.parts = storage_.copy(math::span_of(parts));

    leaf_bounds_.push_back(bounds_of(instance, leaf, space_));
    is_lipschitz_ =
        is_lipschitz_ && !leaf.varies() && !instance.gate && instance.leaf->traits().is_lipschitz;
  }
  program_.leaves = math::span_of(leaves_);
}

void CompiledShape::place(kernel::Leaf& leaf, Placement placement) {
  leaf.placement = compile(operands_of(placement), space_, storage_);
  const std::vector<expr::Interval> extremes = ranges(leaf.placement, space_);
  leaf.scale = extremes.back().high;
  for (const auto& [low, high] : std::span(extremes).subspan(9, 3)) {
    leaf.moved_by = std::max({leaf.moved_by, -low / leaf.scale, high / leaf.scale});
  }
  if (extremes.back().low > 0) return;
  // A scale that reaches 0 leaves a point, and must not be divided by.
  placement.scale = Expr::call("max", {placement.scale, 0x1p-60 * leaf.scale});
  leaf.placement = compile(operands_of(placement), space_, storage_);
}

void CompiledShape::find_tolerance() {
  double smallest = HUGE_VAL;
  double tolerance = 1e-100;
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    const Aabb& box = leaf_bounds_[i].boundary;
    if (box.is_empty()) continue;
    if (box.diagonal() > 0) smallest = std::min(smallest, box.diagonal());
    tolerance = std::max({tolerance, 0x1p-48 * box.magnitude(),
                          csg_.instances[i].leaf->traits().tolerance * leaves_[i].scale});
  }
  program_.tolerance = std::max(tolerance, smallest < HUGE_VAL ? 1e-9 * smallest : 0);
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    LeafBounds& leaf = leaf_bounds_[i];
    leaf.margin =
        2 * program_.tolerance + (leaves_[i].varies() ? 0.1 * leaf.boundary.diagonal() : 0);
  }
}

void CompiledShape::compile_unions() {
  std::vector<TermBounds> of_leaves(leaves_.size());
  std::ranges::transform(leaf_bounds_, of_leaves.begin(), bounds_of_leaf);
  std::vector<TermBounds> of_unions;
  const auto bounds_of = [&](const Term& term) -> const TermBounds& {
    return (term.is_leaf ? of_leaves : of_unions)[term.index];
  };
  const auto reach_of = [&](const Term& term) {
    const Aabb& reach = bounds_of(term).of(term.negated).reach;
    return reach.is_finite() ? reach : Aabb::everything();
  };
  std::vector<std::uint32_t> root_nodes;
  const auto in_program = [&](Term term) {
    if (!term.is_leaf) term.index = root_nodes[term.index];
    return term;
  };

  for (const std::vector<Term>& terms : csg_.unions) {
    of_unions.push_back(bounds_of_union(terms, bounds_of));
    root_nodes.push_back(nodes_.size());
    const math::Bvh<Term> bvh(terms, 1, reach_of);
    for (const math::BvhNode& node : bvh.nodes()) nodes_.emplace_back(node).first += terms_.size();
    for (const Term& term : bvh.items()) terms_.push_back(in_program(term));
  }
  program_.root = in_program(csg_.root);
  program_.unions = {math::span_of(nodes_), math::span_of(terms_)};

  const SetBounds& whole = bounds_of(csg_.root).of(csg_.root.negated);
  solid_bounds_ = whole.solid;
  bounds_ = whole.nominal.is_empty() ? Aabb::of({}) : whole.nominal;
}

std::shared_ptr<const CompiledShape> compiled(const Shape& shape) {
  return *shape.node()->compilations.get(shape.parameterization(), [&] {
    return std::make_shared<const CompiledShape>(flat_csg_of(shape), shape.parameterization());
  });
}

}  // namespace headrace::shape
