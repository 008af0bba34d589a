#pragma once

#include "cpu/kernels.hpp"
#include "cpu/simd/lanes.hpp"
#include "math/similarity.hpp"

namespace headrace::cpu::HEADRACE_SIMD {

/// Reads operands for one vector of rows.
struct OperandsAt {
  const Operand* operands;
  std::size_t row;

  HEADRACE_KERNEL Doubles operator()(int i) const {
    return operands[i].varies ? Doubles::load(operands[i].values + row)
                              : Doubles(*operands[i].values);
  }
};

template <kernel::Form form>
void form_field(const Operand* operands, int operand_count, std::size_t count, Columns3 points,
                double* value, Columns3 gradient) {
  const auto field_at = [&](std::size_t row) __attribute__((always_inline)) {
    return kernel::primitive_field<form>(load(points, row), operand_count,
                                         OperandsAt{operands, row});
  };
  // In a loop of its own, the value is computed without the gradient.
  if (gradient.x == nullptr) {
    for (std::size_t row = 0; row < count; row += width) field_at(row).value.store(value + row);
    return;
  }
  for (std::size_t row = 0; row < count; row += width) {
    const kernel::Field<Doubles> field = field_at(row);
    field.value.store(value + row);
    store(field.gradient, gradient, row);
  }
}

inline void primitive_field(kernel::Form form, const Operand* operands, int operand_count,
                            std::size_t count, Columns3 points, double* value, Columns3 gradient) {
  using enum kernel::Form;
  constexpr decltype(&form_field<box>) loops[] = {
      form_field<box>,    form_field<sphere>,  form_field<torus>,  form_field<cone>,
      form_field<circle>, form_field<ellipse>, form_field<polygon>};
  loops[static_cast<int>(form)](operands, operand_count, count, points, value, gradient);
}

inline void transform(Transform what, const Operand* similarity, std::size_t count, Columns3 from,
                      Columns3 to) {
  for (std::size_t row = 0; row < count; row += width) {
    const auto map = math::Similarity<Doubles>::from(OperandsAt{similarity, row});
    const math::Vec3<Doubles> v = load(from, row);
    store(what == Transform::undo ? map.undo(v)
                                  : (what == Transform::apply ? map.apply(v) : map.turn(v)),
          to, row);
  }
}

inline void unit_circle(std::size_t count, const double* turns, double* cosine, double* sine) {
  for (std::size_t row = 0; row < count; row += width) {
    const auto point = math::on_unit_circle(Doubles::load(turns + row));
    point.x.store(cosine + row);
    point.y.store(sine + row);
  }
}

}  // namespace headrace::cpu::HEADRACE_SIMD
