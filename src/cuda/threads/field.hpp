#pragma once

#include "cuda/threads/mesh.hpp"
#include "kernel/field_rules.hpp"
#include "math/similarity.hpp"

// A body's field at one point, as src/shape gives it for a block.

namespace headrace::cuda {

using Field = kernel::Field<double>;
using Placement = math::Similarity<double>;

struct Query {
  /// If so, any number of the right sign will do.
  bool sign_only = false;
  bool is_single = false;
  /// 1 or -1 if the sign is known to be that.
  int known_sign = 0;
  /// The point is just behind the boundary of this leaf. Only so does an open patch have an inside.
  const LeafView* behind = nullptr;
};

HEADRACE_KERNEL Field negated(const Field& field) { return {-field.value, -field.gradient}; }

HEADRACE_KERNEL Field mesh_field(const kernel::SolidView& solid, const Vec3d& point,
                                 const Query& query) {
  double sign = query.known_sign;
  if (sign == 0) sign = is_inside(solid.inside, point) ? 1 : -1;
  if (query.sign_only) return {sign, {}};
  return query.is_single ? measure_distance<float>(solid.boundary, point, sign)
                         : measure_distance<double>(solid.boundary, point, sign);
}

HEADRACE_ROUTINE Field form_field(const Row& row, kernel::Form form, const FormulasView& formulas,
                                  const Vec3d& point) {
  using kernel::Form;
  const Operands operands = row.evaluate(formulas);
  const auto count = static_cast<int>(formulas.size);
  // clang-format off
  switch (form) {
    case Form::box: return kernel::primitive_field<Form::box>(point, count, operands);
    case Form::sphere: return kernel::primitive_field<Form::sphere>(point, count, operands);
    case Form::torus: return kernel::primitive_field<Form::torus>(point, count, operands);
    case Form::cone: return kernel::primitive_field<Form::cone>(point, count, operands);
    case Form::circle: return kernel::primitive_field<Form::circle>(point, count, operands);
    case Form::ellipse: return kernel::primitive_field<Form::ellipse>(point, count, operands);
    default: return kernel::primitive_field<Form::polygon>(point, count, operands);
  }
  // clang-format on
}

HEADRACE_KERNEL bool is_present(const Row& row, const LeafView& leaf) {
  return leaf.presence.size == 0 || row.evaluate(leaf.presence)(0) != 0;
}

HEADRACE_ROUTINE Field leaf_field(const Row& row, const LeafView& leaf, const Vec3d& point,
                                  const Query& query) {
  using Kind = LeafView::Kind;
  if (leaf.kind == Kind::open_patch) return {query.behind == &leaf ? HUGE_VAL : -HUGE_VAL, {}};
  if (leaf.kind == Kind::gate) return {is_present(row, leaf) ? HUGE_VAL : -HUGE_VAL, {}};
  const auto own_field = [&](const Vec3d& local) {
    return leaf.kind == Kind::mesh ? mesh_field(*leaf.solid, local, query)
                                   : form_field(row, leaf.form, leaf.operands, local);
  };
  if (leaf.placement.size == 0) return own_field(point);
  const Placement placement = Placement::from(row.evaluate(leaf.placement));
  const Field own = own_field(placement.undo(point));
  return {own.value * placement.scale, placement.turn(own.gradient)};
}

/// The nearer child ends on top.
HEADRACE_KERNEL void push_children(Stack& stack, const Branch& fork, const Vec3d& point) {
  const bool in_order = point[fork.axis] < fork.split;
  stack.push(in_order ? fork.second : fork.first);
  stack.push(in_order ? fork.first : fork.second);
}

/// Whether `test(item)` holds for any item whose box holds the point. It must not use the stack.
template <class Test>
HEADRACE_KERNEL bool any_item_at(const Row& row, const HierarchyView& hierarchy, const Vec3d& point,
                                 const Test& test) {
  Stack stack{row.stack};
  if (hierarchy.branches != nullptr) stack.push(hierarchy.root);
  while (stack.size > 0) {
    const Branch& branch = hierarchy.branches[static_cast<std::uint32_t>(stack.pop())];
    if (kernel::squared_gap(branch.low, branch.high, point) > 0) continue;
    if (branch.kind == Branch::Kind::fork) {
      push_children(stack, branch, point);
    } else if (test(branch.first)) {
      return true;
    }
  }
  return false;
}

/// The field of the body's outermost union.
HEADRACE_KERNEL Field union_field(const Row& row, const Vec3d& point, Query query) {
  // Below this mark on the stack lies the field so far of the union round a nested one.
  constexpr double end_of_nested = -1;
  // Outside a union is outside all its terms, but inside it may be inside any.
  const int sign_of_terms = query.known_sign < 0 ? -1 : 0;
  Field best{-HUGE_VAL, {}};
  int nesting = 0;
  Stack stack{row.stack};
  stack.push(row.body.terms.root);
  while (stack.size > 0) {
    const double next = stack.pop();
    if (next == end_of_nested) {
      const Field own = negated(best);
      for (int axis = 2; axis >= 0; --axis) best.gradient[axis] = stack.pop();
      best.value = stack.pop();
      if (own.value > best.value) best = own;
      --nesting;
      continue;
    }
    const Branch& branch = row.body.terms.branches[static_cast<std::uint32_t>(next)];
    const double gap = kernel::squared_gap(branch.low, branch.high, point);
    if (best.value >= kernel::settled_field(query.sign_only)) continue;
    if (!kernel::may_raise(query.sign_only ? 0 : best.value, gap)) continue;
    if (branch.kind == Branch::Kind::fork) {
      push_children(stack, branch, point);
    } else if (branch.kind == Branch::Kind::nested) {
      stack.push(best.value);
      for (int axis = 0; axis < 3; ++axis) stack.push(best.gradient[axis]);
      stack.push(end_of_nested);
      stack.push(branch.first);
      best = {-HUGE_VAL, {}};
      ++nesting;
    } else {
      query.known_sign = nesting > 0 ? 0 : (branch.negated ? -sign_of_terms : sign_of_terms);
      Field own = leaf_field(row, row.body.leaves[branch.first], point, query);
      if (branch.negated) own = negated(own);
      if (own.value > best.value) best = own;
    }
  }
  return best;
}

HEADRACE_ROUTINE Field body_field(const Row& row, const Vec3d& point, Query query) {
  const BodyView& body = row.body;
  if (body.is_negated) query.known_sign = -query.known_sign;
  const Field field = body.terms.branches == nullptr
                          ? leaf_field(row, body.leaves[body.terms.root], point, query)
                          : union_field(row, point, query);
  return body.is_negated ? negated(field) : field;
}

template <bool is_plain>
HEADRACE_KERNEL Field field_at(const Row& row, const Vec3d& point, const Query& query) {
  if constexpr (is_plain) {
    return mesh_field(*row.body.leaves[0].solid, point, query);
  } else {
    return body_field(row, point, query);
  }
}

/// The field as users get it.
template <bool is_plain>
HEADRACE_KERNEL Field finished_field(const Row& row, const Vec3d& point, const Query& query) {
  Field field = field_at<is_plain>(row, point, query);
  const double horizon = kernel::horizon_for(row.body.tolerance);
  const double reach = kernel::reach_of(point);
  if (query.known_sign == 0 && reach > horizon) {
    const Field nearer = field_at<is_plain>(row, point * (horizon / reach), query);
    if (kernel::scales_from_horizon(field.value, nearer.value, horizon)) {
      field = {nearer.value / horizon * reach, nearer.gradient};
    }
  }
  return {kernel::finished_value(field.value, query.known_sign), field.gradient};
}

/// A seam that is buried in a union counts as inside.
HEADRACE_KERNEL bool holds_point(const Row& row, const Vec3d& point) {
  const BodyView& body = row.body;
  const bool can_have_seams = body.terms.branches != nullptr;
  const double value = body_field(row, point, {.sign_only = !can_have_seams}).value;
  if (!can_have_seams || value > 0 || !(value >= -body.tolerance)) return value > 0;
  for (int corner = 0; corner < 1 << body.dims; ++corner) {
    const Vec3d probe = point + kernel::seam_step(corner, body.dims, body.tolerance);
    if (!(body_field(row, probe, {.sign_only = true}).value > 0)) return false;
  }
  return true;
}

}  // namespace headrace::cuda
