#pragma once

#include <cstddef>

#include "cpu/kernels.hpp"
#include "expr/tape.hpp"

namespace headrace::cpu {

/// Fills one column for each of the tape's outputs, with conditions as 1 and 0. Columns must be
/// padded, and outputs apart from inputs. An input that the tape does not read may be null.
void run_tape(const expr::Tape& tape, std::size_t count, const double* const* inputs,
              double* const* outputs, const Kernels& chosen = kernels());

}  // namespace headrace::cpu
