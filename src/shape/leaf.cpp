#include "shape/leaf.hpp"

#include <cmath>
#include <utility>

#include "shape/leaf_bounds.hpp"
#include "shape/simple_polygon.hpp"

namespace headrace::shape {
namespace {

constexpr int scale_operand = Placement::operand_count - 1;

/// A polygon whose corners are formulas could not be checked when it was made.
void check_outlines(const Formulas& operands, const ParameterSpace& space) {
  constexpr std::size_t first_corner = 5;
  constexpr std::size_t most_checked = 64;
  std::size_t checked = 0;
  // The first scenarios avoid the ends of ranges, where an outline may rightly pinch.
  operands.for_scenarios(space, [&](const cpu::Operand* values, std::size_t count) {
    for (std::size_t row = 0; row < count && checked < most_checked; ++row, ++checked) {
      std::vector<math::Vec2<double>> corners;
      for (std::size_t i = first_corner; i < operands.size(); i += 2) {
        corners.push_back({values[i][row], values[i + 1][row]});
      }
      simple_polygon(std::move(corners));
    }
  });
}

}  // namespace

Leaf::Leaf(const LeafSpec& spec, std::uint32_t index, int dims, const ParameterSpace& space)
    : spec_(&spec),
      index_(index),
      dims_(dims),
      outline_(outline_of(spec, space)),
      extent_(extent_of(spec, outline_, dims, space)) {
  if (const Primitive* primitive = spec.primitive) {
    operands_ = Formulas(primitive->operands, space);
    outline_operands_ = Formulas(primitive->outline, space);
    if (primitive->name == "polygon" && !primitive->volume.value())
      check_outlines(operands_, space);
  }
  if (spec.placement) {
    placement_ = Formulas(operands_of(*spec.placement), space);
    scale_ = placement_.ranges(space)[scale_operand].high;
  }
  if (spec.gate) gate_ = Formulas({&*spec.gate, 1}, space);
}

Columns3 Leaf::local_points(const Rows& rows, Subset subset, const cpu::Operand* placement,
                            cpu::Scratch& scratch) const {
  const Columns3 points = subset.gather(rows.points, scratch);
  if (!spec_->placement) return points;
  const Columns3 local = scratch.triple(subset.count);
  cpu::kernels().transform(cpu::Transform::undo, placement, subset.count, points, local);
  return local;
}

void Leaf::mesh_field(std::size_t count, Columns3 points, const Query& query,
                      FieldColumns out) const {
  const cpu::MeshSolid& solid = *spec_->mesh->solid;
  std::fill_n(out.value, cpu::padded(count), query.known_sign);
  if (query.known_sign == 0) solid.classify(count, points, out.value);
  if (!query.sign_only) solid.measure(query.precision, count, points, out.value, out.gradient);
}

void Leaf::field(const Rows& rows, Subset subset, const Query& query, FieldColumns out) const {
  cpu::Scratch scratch;
  const std::size_t count = subset.count;
  const auto all_or_nothing = [&](const auto& is_inside) {
    subset.each([&](auto i, auto row) { out.value[i] = is_inside(i, row) ? HUGE_VAL : -HUGE_VAL; });
    for (int axis = 0; axis < 3 && out.gradient.x != nullptr; ++axis) {
      std::fill_n(out.gradient[axis], count, 0.0);
    }
  };
  if (is_open_patch()) {
    return all_or_nothing([&](auto, auto row) {
      return rows.behind_leaf != nullptr && rows.behind_leaf[row] == index_;
    });
  }
  if (spec_->mesh == nullptr && spec_->primitive == nullptr) {
    const cpu::Operand present = *gate_.evaluate(rows, subset, scratch);
    return all_or_nothing([&](auto i, auto) { return present[i] != 0; });
  }

  const cpu::Operand* placement = placement_.evaluate(rows, subset, scratch);
  const Columns3 points = local_points(rows, subset, placement, scratch);
  if (spec_->mesh != nullptr) {
    mesh_field(count, points, query, out);
  } else {
    cpu::kernels().primitive_field(
        spec_->primitive->form, operands_.evaluate(rows, subset, scratch),
        static_cast<int>(operands_.size()), count, points, out.value, out.gradient);
  }
  if (!spec_->placement || query.sign_only) return;
  for (std::size_t i = 0; i < count; ++i) out.value[i] *= placement[scale_operand][i];
  if (out.gradient.x != nullptr) {
    cpu::kernels().transform(cpu::Transform::turn, placement, count, out.gradient, out.gradient);
  }
}

Subset Leaf::may_be_on_boundary(const Rows& rows, Subset subset, double tolerance,
                                cpu::Scratch& scratch) const {
  if (spec_->gate) {
    const cpu::Operand present = *gate_.evaluate(rows, subset, scratch);
    subset = subset.where(scratch, [&](auto i, auto) { return present[i] != 0; });
  }
  if (outline_operands_.size() == 0 && !is_open_patch()) return subset;
  const cpu::Operand* placement = placement_.evaluate(rows, subset, scratch);
  const Columns3 points = local_points(rows, subset, placement, scratch);
  double* const depth = scratch.column(subset.count);
  if (is_open_patch()) {
    mesh_field(subset.count, points, {.known_sign = -1}, {depth});
  } else {
    cpu::kernels().primitive_field(kernel::Form::box,
                                   outline_operands_.evaluate(rows, subset, scratch), 6,
                                   subset.count, points, depth, {});
  }
  return subset.where(scratch, [&](auto i, auto) { return depth[i] * scale_ >= -tolerance; });
}

void Leaf::place_boundary(const Rows& rows, Subset subset, Columns3 points, Columns3 normals,
                          double* density) const {
  cpu::Scratch scratch;
  if (spec_->placement) {
    const cpu::Operand* placement = placement_.evaluate(rows, subset, scratch);
    cpu::kernels().transform(cpu::Transform::apply, placement, subset.count, points, points);
    cpu::kernels().transform(cpu::Transform::turn, placement, subset.count, normals, normals);
    for (int power = 1; power < dims_; ++power) {
      for (std::size_t i = 0; i < subset.count; ++i) density[i] *= placement[scale_operand][i];
    }
  }
  if (spec_->gate) {
    const cpu::Operand present = *gate_.evaluate(rows, subset, scratch);
    for (std::size_t i = 0; i < subset.count; ++i) density[i] *= present[i];
  }
}

cuda::LeafView Leaf::view(cuda::Image& image) const {
  using enum cuda::LeafView::Kind;
  const auto other =
      spec_->primitive != nullptr ? primitive : (spec_->mesh != nullptr ? mesh : gate);
  return {.kind = is_open_patch() ? open_patch : other,
          .form = spec_->primitive != nullptr ? spec_->primitive->form : kernel::Form{},
          .operands = operands_.view(image),
          .outline = outline_operands_.view(image),
          .placement = placement_.view(image),
          .presence = gate_.view(image),
          .solid = nullptr,
          .scale = scale_};
}

}  // namespace headrace::shape
