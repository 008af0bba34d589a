#pragma once

#include <utility>

#include "kernel/tape_ops.hpp"
#include "simd/lanes/lanes.hpp"

namespace headrace::simd::HEADRACE_SIMD {

HEADRACE_KERNEL Doubles call_library(kernel::Op op, Doubles a, Doubles b) {
  double first[width], second[width];
  a.store(first);
  b.store(second);
  for (std::size_t i = 0; i < width; ++i) first[i] = kernel::call_library(op, first[i], second[i]);
  return Doubles::load(first);
}

template <kernel::Op op>
void apply_to_columns(std::size_t count, const double* a, const double* b, const double* c,
                      double* result) {
  for (std::size_t row = 0; row < count; row += width) {
    kernel::apply(op, Doubles::load(a + row), Doubles::load(b + row), Doubles::load(c + row))
        .store(result + row);
  }
}

template <std::size_t... ops>
auto loop_for(kernel::Op op, std::index_sequence<ops...>) {
  using Loop = void (*)(std::size_t, const double*, const double*, const double*, double*);
  static constexpr Loop loops[] = {apply_to_columns<static_cast<kernel::Op>(ops)>...};
  return loops[static_cast<std::size_t>(op)];
}

inline void copy_column(std::size_t count, const double* from, double* to) {
  for (std::size_t row = 0; row < count; row += width) Doubles::load(from + row).store(to + row);
}

inline void run_tape_block(const kernel::Formulas& tape, std::size_t first, std::size_t count,
                           const double* const* inputs, double* const* outputs, double* registers,
                           std::size_t stride) {
  using kernel::Op;
  const auto column = [&](std::uint32_t index) { return registers + index * stride; };
  for (const kernel::Instruction& step : tape.instructions) {
    if (step.op == Op::constant) {
      const Doubles value(tape.constants[step.a]);
      double* const result = column(step.result);
      for (std::size_t row = 0; row < count; row += width) value.store(result + row);
    } else if (step.op == Op::input) {
      copy_column(count, inputs[step.a] + first, column(step.result));
    } else if (step.op == Op::output) {
      copy_column(count, column(step.a), outputs[step.result] + first);
    } else {
      loop_for(step.op, std::make_index_sequence<kernel::op_count>())(
          count, column(step.a), column(step.b), column(step.c), column(step.result));
    }
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
