#include <cmath>
#include <limits>
#include <numbers>
#include <unordered_map>

#include "expr/node.hpp"
#include "expr/tape.hpp"

namespace headrace::expr {
namespace {

/// A relative error that covers a few dozen roundings, and numbers written with 15 digits.
constexpr double rounding = 2e-14;
/// Added to avoid 0 / 0 and log(0).
constexpr double tiny = std::numeric_limits<double>::min();

/// A value, and an estimate of its absolute error.
struct Uncertain {
  Expr value, error;
};

Expr abs(const Expr& a) { return make(Op::abs, a); }
bool is_exact(const Uncertain& a) { return a.error.value() == std::optional(0.0); }

/// The rounding error left in a - b when the two cancel. Their magnitudes are then alike, so this
/// uses whichever magnitude has the tighter bounds over a wide interval.
Expr rounding_between(const Expr& a, const Expr& b) {
  if (a.value()) return rounding * abs(a);
  return rounding * (b.value() ? abs(b) : make(Op::min, abs(a), abs(b)));
}

/// First-order error propagation for f = op(a, b). Extra terms cover a derivative that vanishes,
/// which would lose a true match, or has a pole, which would match anything. A finite difference
/// would do as well at a point, but would give loose bounds in interval arithmetic.
Expr error_of(Op op, const Expr& f, const Uncertain& first, const Uncertain& second) {
  const Expr &a = first.value, &da = first.error, &b = second.value, &db = second.error;
  if (op == Op::add || op == Op::subtract) return da + db + rounding_between(a, b);
  if (is_exact(first) && is_exact(second)) return 0;
  switch (op) {
    case Op::negate:
    case Op::abs:
      return da;
    case Op::min:
    case Op::max:
      return make(Op::max, da, db);
    case Op::multiply:
      return (abs(a) + da) * db + abs(b) * da;
    case Op::square:
      return (2 * abs(a) + da) * da;
    case Op::divide:
      return (da + abs(f) * db) / (abs(b) + 2 * db);
    case Op::mod:
      return da + abs(a / b) * db;
    case Op::sqrt:
      return make(Op::min, da / (2 * f + tiny), make(Op::sqrt, da));
    case Op::pow:
      return abs(b) * make(Op::pow, abs(a) + da, b - 1) * da +
             abs(f * make(Op::log, abs(a) + tiny)) * db;
    case Op::exp:
      return f * da;
    case Op::log:
      return da / (abs(a) + da);
    case Op::sin:
      return (abs(make(Op::cos, a)) + da) * da;
    case Op::cos:
      return (abs(make(Op::sin, a)) + da) * da;
    case Op::tan: {
      const Expr cosine = abs(make(Op::cos, a));
      return da / (cosine * (cosine + 2 * da));
    }
    case Op::asin:
    case Op::acos:
      return 2 * da / make(Op::sqrt, abs(1 - a * a) + da + tiny);
    case Op::atan:
      return da / (1 + a * a);
    case Op::atan2:
      return (abs(b) * da + abs(a) * db) / (a * a + b * b + da * da + db * db + tiny);
    case Op::sinh:
      return make(Op::cosh, a) * da;
    case Op::cosh:
      return (abs(make(Op::sinh, a)) + da) * da;
    case Op::tanh:
      return abs(1 - f * f) * da;
    case Op::erf:
      return 2 * std::numbers::inv_sqrtpi * make(Op::exp, -(a * a)) * da;
    default:
      return 0;  // The other ops are piecewise constant.
  }
}

Expr tolerant(Op op, const Uncertain& left, const Uncertain& right) {
  const Expr exact = make(op, left.value, right.value);
  const Expr tolerance = left.error + right.error + rounding_between(left.value, right.value);
  // The comparison is strict, so that an infinite tolerance does not match an infinite difference.
  const Expr close = abs(left.value - right.value) < tolerance;
  const bool holds_if_equal = kernel::apply(op, 0.0, 0.0, 0.0) != 0;
  return holds_if_equal ? exact || close : exact && !close;
}

}  // namespace

Expr with_tolerance(const Expr& condition, std::span<const Uncertainty> uncertainties,
                    bool equalities_only) {
  const auto is_loosened = [&](Op op) {
    return equalities_only ? op == Op::equal || op == Op::unequal : is_comparison(op);
  };

  std::unordered_map<const Node*, Uncertain> rebuilt;
  for (const Expr* part : bottom_up({&condition, 1})) {
    const Node& node = part->node();
    Uncertain result{*part, 0};
    if (node.op == Op::input) {
      for (const Uncertainty& one : uncertainties) {
        if (one.variable == node.name) result.error = std::abs(one.amount);
      }
    } else if (node.op != Op::constant) {
      std::vector<Expr> arguments;
      arguments.reserve(node.arguments.size());
      for (const Expr& argument : node.arguments)
        arguments.push_back(rebuilt[&argument.node()].value);
      const Uncertain& first = rebuilt[&node.arguments.front().node()];
      const Uncertain& last = rebuilt[&node.arguments.back().node()];
      result.value =
          is_loosened(node.op) ? tolerant(node.op, first, last) : make(node.op, arguments);
      if (node.op == Op::where) {
        result.error =
            make(Op::where, first.value, rebuilt[&node.arguments[1].node()].error, last.error);
      } else if (!node.is_condition) {
        result.error = error_of(node.op, result.value, first, last);
      }
    }
    rebuilt.emplace(&node, std::move(result));
  }
  return rebuilt[&condition.node()].value;
}

}  // namespace headrace::expr
