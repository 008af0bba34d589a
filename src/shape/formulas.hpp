#pragma once

#include <span>
#include <vector>

#include "shape/parameter_space.hpp"
#include "shape/storage.hpp"
#include "simd/run_tape.hpp"

// Formulas in the parameters of one space. Most are constant there, and are worked out once.

namespace headrace::shape {

kernel::Formulas compile(const expr::Tape& tape, Storage& storage);
kernel::Formulas compile(std::span<const Expr> formulas, const ParameterSpace& space,
                         Storage& storage);

/// Calls `visit(operands, count)` for blocks of the space's scenarios.
template <class Visit>
void for_scenarios(const kernel::Formulas& formulas, const ParameterSpace& space,
                   const Visit& visit) {
  const std::size_t total = formulas.varies() ? space.scenario_count() : 1;
  for (std::size_t first = 0; first < total; first += simd::block_size) {
    simd::Scratch scratch;
    const std::size_t count = std::min(simd::block_size, total - first);
    const simd::Rows rows = space.scenarios(first, count, scratch);
    visit(simd::evaluate(formulas, rows, simd::Subset::all(count), scratch), count);
  }
}

/// Each formula's extremes over the scenarios. Both are NaN if any value is.
std::vector<expr::Interval> ranges(const kernel::Formulas& formulas, const ParameterSpace& space);
std::vector<expr::Interval> ranges(std::span<const Expr> formulas, const ParameterSpace& space);

}  // namespace headrace::shape
