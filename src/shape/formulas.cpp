#include "shape/formulas.hpp"

#include <cmath>

namespace headrace::shape {

kernel::Formulas compile(const expr::Tape& tape, Storage& storage) {
  const kernel::Formulas own = tape.view();
  return {storage.copy(own.instructions), storage.copy(own.constants), own.register_count,
          own.size};
}

kernel::Formulas compile(std::span<const Expr> formulas, const ParameterSpace& space,
                         Storage& storage) {
  simd::Scratch scratch;
  double* const values = scratch.column(formulas.size());
  if (std::ranges::all_of(formulas, [](const Expr& e) { return e.value().has_value(); })) {
    std::ranges::transform(formulas, values, [](const Expr& e) { return e.value().value_or(0); });
  } else {
    const expr::Tape tape(formulas, space.names());
    for (std::size_t i = 0; i < space.names().size(); ++i) {
      if (tape.reads(i) && space.varies(i)) return compile(tape, storage);
    }
    const simd::Operands found =
        simd::evaluate(tape.view(), space.scenarios(0, 1, scratch), simd::Subset::all(1), scratch);
    for (std::size_t i = 0; i < formulas.size(); ++i) values[i] = found(i, 0);
  }
  return {.constants = storage.copy(math::Span<double>{values, formulas.size()}),
          .size = static_cast<std::uint32_t>(formulas.size())};
}

std::vector<expr::Interval> ranges(const kernel::Formulas& formulas, const ParameterSpace& space) {
  std::vector<expr::Interval> result(formulas.size, {HUGE_VAL, -HUGE_VAL});
  for_scenarios(formulas, space, [&](simd::Operands values, std::size_t count) {
    for (std::size_t i = 0; i < result.size(); ++i) {
      for (std::size_t row = 0; row < count; ++row) {
        const double value = values(i, row);
        if (value < result[i].low || std::isnan(value)) result[i].low = value;
        if (value > result[i].high || std::isnan(value)) result[i].high = value;
      }
    }
  });
  return result;
}

std::vector<expr::Interval> ranges(std::span<const Expr> formulas, const ParameterSpace& space) {
  Storage storage;
  return ranges(compile(formulas, space, storage), space);
}

}  // namespace headrace::shape
