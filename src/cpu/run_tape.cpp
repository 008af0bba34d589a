#include "cpu/run_tape.hpp"

#include <algorithm>

#include "base/memory.hpp"

namespace headrace::cpu {

void run_tape(const expr::Tape& tape, std::size_t count, const double* const* inputs,
              double* const* outputs, const Kernels& chosen) {
  const kernel::TapeView view = tape.view();
  if (view.register_count == 0) return;

  // The more registers, the fewer rows at a time, so that all stay in the fastest cache.
  constexpr std::size_t room = 3072;
  constexpr std::size_t most_rows = 256;
  const std::size_t rows_that_fit = room / view.register_count / column_padding * column_padding;
  const std::size_t stride = std::clamp(rows_that_fit, column_padding, most_rows);

  alignas(64) double on_stack[room];
  Buffer<double> on_heap;
  if (rows_that_fit == 0) on_heap = Buffer<double>(view.register_count * stride);
  double* const registers = rows_that_fit == 0 ? on_heap.data() : on_stack;

  for (std::size_t first = 0; first < count; first += stride) {
    chosen.run_tape_block(view, first, std::min(stride, count - first), inputs, outputs, registers,
                          stride);
  }
}

}  // namespace headrace::cpu
