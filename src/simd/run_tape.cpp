#include <algorithm>

#include "base/memory.hpp"
#include "simd/rows.hpp"

namespace headrace::simd {

void run_tape(const kernel::Formulas& tape, std::size_t count, const double* const* inputs,
              double* const* outputs, const Kernels& chosen) {
  if (tape.register_count == 0) return;

  // The more registers, the fewer rows at a time, so that all stay in the fastest cache.
  constexpr std::size_t room = 3072;
  constexpr std::size_t most_rows = 256;
  const std::size_t rows_that_fit = room / tape.register_count / column_padding * column_padding;
  const std::size_t stride = std::clamp(rows_that_fit, column_padding, most_rows);

  alignas(64) double on_stack[room];
  Buffer<double> on_heap;
  if (rows_that_fit == 0) on_heap = Buffer<double>(tape.register_count * stride);
  double* const registers = rows_that_fit == 0 ? on_heap.data() : on_stack;

  for (std::size_t first = 0; first < count; first += stride) {
    chosen.run_tape_block(tape, first, std::min(stride, count - first), inputs, outputs, registers,
                          stride);
  }
}

Operands evaluate(const kernel::Formulas& formulas, const Rows& rows, Subset subset,
                  Scratch& scratch) {
  const auto count = static_cast<int>(formulas.size);
  if (!formulas.varies()) return {formulas.constants.data, 0, count};
  const auto* inputs = inputs_for(formulas, rows.parameters.size(), scratch, [&](std::size_t i) {
    return subset.gather(rows.parameters[i], scratch);
  });
  // The spare cache line keeps the columns from sharing cache sets.
  const std::size_t stride = padded(subset.count) + 8;
  double* const values = scratch.column(count * stride);
  auto** const outputs = scratch.column<double*>(count);
  for (int i = 0; i < count; ++i) outputs[i] = values + i * stride;
  run_tape(formulas, subset.count, inputs, outputs);
  return {values, stride, count};
}

}  // namespace headrace::simd
