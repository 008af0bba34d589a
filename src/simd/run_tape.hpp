#pragma once

#include <cstddef>

#include "simd/rows.hpp"

namespace headrace::simd {

/// Fills one column for each of the tape's outputs, with conditions as 1 and 0. Columns must be
/// padded, and outputs apart from inputs. An input that the tape does not read may be null.
void run_tape(const kernel::Formulas& tape, std::size_t count, const double* const* inputs,
              double* const* outputs, const Kernels& chosen = kernels());

/// Inputs for a tape of `count` of them. `column_of(i)` is called only for those that it reads.
template <class ColumnOf>
const double* const* inputs_for(const kernel::Formulas& tape, std::size_t count, Scratch& scratch,
                                const ColumnOf& column_of) {
  auto** const inputs = scratch.column<const double*>(count);
  for (const kernel::Instruction& step : tape.instructions) {
    if (step.op == kernel::Op::input) inputs[step.a] = column_of(step.a);
  }
  return inputs;
}

/// The values of formulas in the rows' parameters, by position in `subset`.
Operands evaluate(const kernel::Formulas& formulas, const Rows& rows, Subset subset,
                  Scratch& scratch);

}  // namespace headrace::simd
