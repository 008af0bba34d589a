#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/scratch.hpp"

namespace headrace::simd {

/// A block of points, each with its own values of the parameters.
struct Rows {
  std::size_t count = 0;
  Columns3 points{};
  /// A column for each parameter of the shape.
  std::span<double* const> parameters{};
};

/// Some rows of a block, each at most once.
struct Subset {
  static Subset all(std::size_t count) { return {count, nullptr}; }

  /// Calls `action(i, row)` for each, in a loop that has no other branch.
  template <class Action>
  void each(const Action& action) const {
    if (rows == nullptr) {
      for (std::size_t i = 0; i < count; ++i) action(i, i);
    } else {
      for (std::size_t i = 0; i < count; ++i) action(i, std::size_t{rows[i]});
    }
  }

  /// The rows for which `passes(i, row)` holds.
  template <class Test>
  Subset where(Scratch& scratch, const Test& passes) const {
    auto* const kept = scratch.column<std::uint32_t>(count);
    std::size_t size = 0;
    each([&](std::size_t i, std::size_t row) {
      kept[size] = static_cast<std::uint32_t>(row);
      size += static_cast<std::size_t>(passes(i, row));
    });
    return size == count ? *this : Subset{size, kept};
  }

  /// The column's values in these rows, side by side. The result may be the column itself.
  template <class T>
  T* gather(T* column, Scratch& scratch) const {
    if (rows == nullptr || column == nullptr) return column;
    T* const dense = scratch.column<T>(count);
    each([&](std::size_t i, std::size_t row) { dense[i] = column[row]; });
    // Leftovers in the padding could be subnormal, which is slow.
    std::fill(dense + count, dense + padded(count), T(1));
    return dense;
  }
  Columns3 gather(Columns3 columns, Scratch& scratch) const {
    return {gather(columns.x, scratch), gather(columns.y, scratch), gather(columns.z, scratch)};
  }

  std::span<double* const> gather(std::span<double* const> columns, Scratch& scratch) const {
    auto** const gathered = scratch.column<double*>(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) gathered[i] = gather(columns[i], scratch);
    return {gathered, columns.size()};
  }
  Rows gather(const Rows& all, Scratch& scratch) const {
    return {count, gather(all.points, scratch), gather(all.parameters, scratch)};
  }

  std::size_t count = 0;
  /// Null stands for 0, 1, 2 and so on.
  const std::uint32_t* rows = nullptr;
};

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

/// The placement that a leaf's operands give, if they do not vary.
inline math::Similarity<double> fixed_placement(const kernel::Formulas& operands) {
  if (operands.size == 0) return math::Similarity<double>::identity();
  return math::Similarity<double>::from([&](int i) { return operands.constants[i]; });
}

/// The rows' points, by position in `subset`, before a placement has moved them.
inline Columns3 local_points(const Rows& rows, Subset subset, Operands placement,
                             Scratch& scratch) {
  const Columns3 points = subset.gather(rows.points, scratch);
  if (placement.count == 0) return points;
  const Columns3 local = scratch.triple(subset.count);
  kernels().transform(Transform::undo, placement, subset.count, points, local);
  return local;
}

}  // namespace headrace::simd
