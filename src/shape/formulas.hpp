#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cuda/views.hpp"
#include "shape/parameter_space.hpp"

namespace headrace::shape {

/// Formulas in the parameters of one space. Most are constant there, and are worked out once.
class Formulas {
 public:
  Formulas() = default;
  Formulas(std::span<const Expr> formulas, const ParameterSpace& space);
  Formulas(Formulas&&) = default;
  Formulas& operator=(Formulas&&) = default;

  std::size_t size() const { return size_; }
  bool varies() const { return tape_ != nullptr; }
  /// Only if they do not vary.
  std::span<const double> constants() const { return constants_; }
  cuda::FormulasView view(cuda::Image& image) const;

  /// An operand for each formula, indexed by position in `subset`.
  const cpu::Operand* evaluate(const Rows& rows, Subset subset, cpu::Scratch& scratch) const;

  /// Calls `visit(operands, count)` for blocks of the space's scenarios.
  template <class Visit>
  void for_scenarios(const ParameterSpace& space, const Visit& visit) const {
    const std::size_t total = varies() ? space.scenario_count() : 1;
    for (std::size_t first = 0; first < total; first += cpu::block_size) {
      cpu::Scratch scratch;
      const std::size_t count = std::min(cpu::block_size, total - first);
      visit(evaluate(space.scenarios(first, count, scratch), Subset::all(count), scratch), count);
    }
  }
  /// Each formula's extremes over the scenarios. Both are NaN if any value is.
  std::vector<expr::Interval> ranges(const ParameterSpace& space) const;

 private:
  std::size_t size_ = 0;
  std::size_t parameter_count_ = 0;
  std::unique_ptr<const expr::Tape> tape_;
  std::vector<double> constants_;
  std::vector<cpu::Operand> constant_operands_;
};

}  // namespace headrace::shape
