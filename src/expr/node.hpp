#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "headrace/expr.hpp"
#include "kernel/tape_ops.hpp"

namespace headrace::expr {

using kernel::Op;

/// Only destructors recurse through a formula. This limit bounds their stack depth.
inline constexpr int max_depth = 1000;

struct Node {
  /// A variable is an Op::input.
  Op op = Op::constant;
  bool is_condition = false;
  int depth = 0;
  /// Equal for equal formulas.
  std::uint64_t hash = 0;
  double value = 0;
  std::string name{};
  std::vector<Expr> arguments{};
};

/// Checks the arguments' types, folds constants and simplifies. The caller checks the arity.
Expr make(Op op, std::span<const Expr> arguments);

template <class... More>
Expr make(Op op, const Expr& first, const More&... more) {
  const Expr arguments[] = {first, more...};
  return make(op, std::span<const Expr>(arguments));
}

/// Joins one or more terms by an associative op, in a tree of the least depth.
Expr make_balanced(Op op, std::span<const Expr> terms);

/// The formulas' nodes in post-order, each once. Deeper arguments come first, as in Sethi and
/// Ullman (1970), so that few values are live at a time.
std::vector<const Expr*> bottom_up(std::span<const Expr> formulas);

inline bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }
inline bool is_logical(Op op) { return op >= Op::logical_not && op <= Op::logical_xor; }

}  // namespace headrace::expr
