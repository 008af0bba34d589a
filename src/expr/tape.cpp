#include "expr/tape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <unordered_map>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "expr/node.hpp"

namespace headrace::expr {
namespace {

using kernel::Instruction;

bool reads_registers(const Instruction& step) {
  return step.op != Op::constant && step.op != Op::input;
}

std::uint32_t column_of(const std::string& name, std::span<const std::string> inputs) {
  const auto found = std::ranges::find(inputs, name);
  if (found != inputs.end()) return static_cast<std::uint32_t>(found - inputs.begin());
  if (inputs.empty()) fail("the variable '{}' is unknown; no variable has a value here", name);
  fail("the variable '{}' is unknown; the variables here are {}", name, fmt::join(inputs, ", "));
}

/// Takes code whose operands are the positions of the steps that made them, and gives each value
/// a register until its last use. Returns the number of registers.
std::uint32_t assign_registers(std::vector<Instruction>& steps) {
  std::vector<std::size_t> last_use(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Instruction& step = steps[i];
    if (reads_registers(step)) last_use[step.a] = last_use[step.b] = last_use[step.c] = i;
  }

  std::uint32_t count = 0;
  std::vector<std::uint32_t> vacant;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Instruction& step = steps[i];
    if (reads_registers(step)) {
      for (std::uint32_t* operand : {&step.a, &step.b, &step.c}) {
        const std::uint32_t source = std::exchange(*operand, steps[*operand].result);
        if (last_use[source] != i) continue;
        vacant.push_back(*operand);
        last_use[source] = 0;  // An operand may come twice.
      }
    }
    if (step.op == Op::output) continue;
    if (vacant.empty()) vacant.push_back(count++);
    step.result = vacant.back();
    vacant.pop_back();
  }
  return count;
}

}  // namespace

Tape::Tape(std::span<const Expr> outputs, std::span<const std::string> inputs)
    : reads_(inputs.size()), output_count_(outputs.size()) {
  std::unordered_map<const Node*, std::uint32_t> step_of;
  // Finds equal terms that were built separately.
  std::map<std::array<std::uint64_t, 4>, std::uint32_t> step_computing;
  std::uint32_t written = 0;

  for (const Expr* part : bottom_up(outputs)) {
    const Node& node = part->node();
    Instruction step{node.op, 0, 0, 0, 0};
    if (node.op == Op::input) {
      step.a = column_of(node.name, inputs);
      reads_[step.a] = true;
    } else if (node.op != Op::constant) {
      step.a = step.b = step.c = step_of[&node.arguments[0].node()];
      if (node.arguments.size() > 1) step.b = step_of[&node.arguments[1].node()];
      if (node.arguments.size() > 2) step.c = step_of[&node.arguments[2].node()];
    }
    const std::uint64_t first =
        node.op == Op::constant ? std::bit_cast<std::uint64_t>(node.value) : step.a;
    const auto [found, is_new] =
        step_computing.try_emplace({static_cast<std::uint64_t>(node.op), first, step.b, step.c},
                                   static_cast<std::uint32_t>(instructions_.size()));
    step_of[&node] = found->second;
    if (is_new) {
      if (node.op == Op::constant) {
        step.a = static_cast<std::uint32_t>(constants_.size());
        constants_.push_back(node.value);
      }
      instructions_.push_back(step);
    }

    // Writing an output at once frees its register.
    for (; written < outputs.size() && step_of.contains(&outputs[written].node()); ++written) {
      const std::uint32_t source = step_of[&outputs[written].node()];
      instructions_.push_back({Op::output, written, source, source, source});
    }
  }
  register_count_ = assign_registers(instructions_);
}

}  // namespace headrace::expr
