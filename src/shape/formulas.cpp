#include "shape/formulas.hpp"

#include <cmath>

#include "cpu/run_tape.hpp"
#include "cuda/image.hpp"

namespace headrace::shape {

Formulas::Formulas(std::span<const Expr> formulas, const ParameterSpace& space)
    : size_(formulas.size()), parameter_count_(space.names().size()) {
  if (std::ranges::all_of(formulas, [](const Expr& e) { return e.value().has_value(); })) {
    for (const Expr& formula : formulas) constants_.push_back(*formula.value());
  } else {
    tape_ = std::make_unique<expr::Tape>(formulas, space.names());
    for (std::size_t i = 0; i < parameter_count_; ++i) {
      if (tape_->reads(i) && space.varies(i)) return;
    }
    cpu::Scratch scratch;
    const auto* values = evaluate(space.scenarios(0, 1, scratch), Subset::all(1), scratch);
    for (std::size_t i = 0; i < size_; ++i) constants_.push_back(values[i][0]);
    tape_.reset();
  }
  for (const double& constant : constants_) constant_operands_.push_back({&constant, false});
}

const cpu::Operand* Formulas::evaluate(const Rows& rows, Subset subset,
                                       cpu::Scratch& scratch) const {
  if (!varies()) return constant_operands_.data();
  auto* const inputs = scratch.column<const double*>(parameter_count_);
  for (std::size_t i = 0; i < parameter_count_; ++i) {
    inputs[i] = tape_->reads(i) ? subset.gather(rows.parameters[i], scratch) : nullptr;
  }
  auto* const outputs = scratch.column<double*>(size_);
  auto* const operands = scratch.column<cpu::Operand>(size_);
  for (std::size_t i = 0; i < size_; ++i) {
    outputs[i] = scratch.column(subset.count);
    operands[i] = {outputs[i], true};
  }
  cpu::run_tape(*tape_, subset.count, inputs, outputs);
  return operands;
}

cuda::FormulasView Formulas::view(cuda::Image& image) const {
  const auto count = static_cast<std::uint32_t>(size_);
  if (varies()) return {image.tape(tape_->view(), size_), nullptr, count};
  return {{}, image(constants_), count};
}

std::vector<expr::Interval> Formulas::ranges(const ParameterSpace& space) const {
  std::vector<expr::Interval> result(size_, {HUGE_VAL, -HUGE_VAL});
  for_scenarios(space, [&](const cpu::Operand* values, std::size_t count) {
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t row = 0; row < count; ++row) {
        const double value = values[i][row];
        if (value < result[i].low || std::isnan(value)) result[i].low = value;
        if (value > result[i].high || std::isnan(value)) result[i].high = value;
      }
    }
  });
  return result;
}

}  // namespace headrace::shape
