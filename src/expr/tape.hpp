#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "headrace/expr.hpp"
#include "kernel/tape_ops.hpp"

namespace headrace::expr {

/// Formulas lowered to straight-line code on a few registers. Shared terms are computed once.
class Tape {
 public:
  /// Variable `inputs[i]` is read from input column i. Throws InvalidInput, listing the inputs,
  /// if a formula has another variable.
  Tape(std::span<const Expr> outputs, std::span<const std::string> inputs);

  /// Whether any output depends on that input column.
  bool reads(std::size_t input) const { return input < reads_.size() && reads_[input]; }
  kernel::Formulas view() const {
    return {math::span_of(instructions_), math::span_of(constants_), register_count_,
            output_count_};
  }

 private:
  std::vector<kernel::Instruction> instructions_;
  std::vector<double> constants_;
  std::vector<bool> reads_;
  std::uint32_t register_count_ = 0;
  std::uint32_t output_count_;
};

struct Interval {
  double low, high;
};

/// By interval arithmetic, a range that holds every value but NaN that the tape's first output
/// takes while its inputs stay in their intervals, which may be infinite. A condition that cannot
/// hold there gives [0, 0], and one that cannot fail [1, 1].
Interval range_of(const Tape& tape, std::span<const Interval> inputs);

struct Uncertainty {
  std::string variable;
  double amount;
};

/// The condition, with each comparison taking its two sides as equal where they differ by no more
/// than the variables' uncertainty, or rounding, accounts for. With `equalities_only`, <, <=, >
/// and >= stay exact.
Expr with_tolerance(const Expr& condition, std::span<const Uncertainty> uncertainties,
                    bool equalities_only);

}  // namespace headrace::expr
