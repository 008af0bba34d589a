#pragma once

#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "expr/node.hpp"

namespace headrace::test {

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

inline std::vector<std::string> xyz() { return {"x", "y", "z"}; }

/// The tape's slow, plain twin, for a formula in x, y and z.
inline double evaluate(const Expr& formula, const std::vector<double>& point) {
  using kernel::Op;
  const expr::Node& node = formula.node();
  double values[3]{};
  for (std::size_t i = 0; i < node.arguments.size(); ++i) {
    values[i] = evaluate(node.arguments[i], point);
  }
  const auto [a, b, c] = values;
  // clang-format off
  switch (node.op) {
    case Op::constant: return node.value;
    case Op::input: return point.at(node.name[0] - 'x');
    case Op::output: break;
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::square: return a * a;
    case Op::sqrt: return std::sqrt(a);
    case Op::abs: return std::abs(a);
    case Op::min: return std::isunordered(a, b) ? nan : std::min(a, b);
    case Op::max: return std::isunordered(a, b) ? nan : std::max(a, b);
    case Op::sign: return std::isnan(a) || a == 0 ? a : std::copysign(1.0, a);
    case Op::floor: return std::floor(a);
    case Op::ceiling: return std::ceil(a);
    case Op::heaviside: return std::isnan(a) ? a : a == 0 ? b : a > 0;
    case Op::mod: {
      const double rest = std::fmod(a, b);
      return rest == 0 || std::signbit(rest) == std::signbit(b) ? rest : rest + b;
    }
    case Op::pow: return std::pow(a, b);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::atan2: return std::atan2(a, b);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::erf: return std::erf(a);
    case Op::equal: return a == b;
    case Op::unequal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    case Op::logical_not: return a == 0;
    case Op::logical_and: return a != 0 && b != 0;
    case Op::logical_or: return a != 0 || b != 0;
    case Op::logical_xor: return (a != 0) != (b != 0);
    case Op::where: return a != 0 ? b : c;
  }
  // clang-format on
  return nan;
}

inline bool same_number(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// Seeded formulas in x, y and z, which use every op and many awkward values.
class RandomFormulas {
 public:
  explicit RandomFormulas(unsigned seed) : random_(seed) {}

  double uniform(double low, double high) {
    return std::uniform_real_distribution<>(low, high)(random_);
  }

  double value() {
    if (below(3) > 0) return uniform(-4, 4);
    return pick<double>({0.0, -0.0, 1, -1, 2, -3, 0.5, 9, -11, 1e-300, 1e17, -1e300, inf, -inf});
  }

  Expr any() { return below(2) == 0 ? number(1 + below(4)) : condition(1 + below(4)); }

 private:
  using Name = const char*;

  int below(int count) { return static_cast<int>(random_() % count); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  Expr number(int depth) {
    if (depth <= 0) {
      if (below(3) > 0) return Expr::variable(pick<Name>({"x", "y", "z"}));
      return below(40) == 0 ? nan : value();
    }
    const int kind = below(10);
    if (kind == 0) {
      return Expr::call("where", {condition(depth - 1), number(depth - 1), number(depth - 2)});
    }
    if (kind < 5) {
      const Name name =
          pick<Name>({"negative", "square", "sqrt", "abs", "sign", "floor", "ceiling", "exp", "log",
                      "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf"});
      return Expr::call(name, {number(depth - 1)});
    }
    const Name name = pick<Name>(
        {"add", "subtract", "mul", "divide", "min", "max", "heaviside", "mod", "pow", "atan2"});
    return Expr::call(name, {number(depth - 1 - below(2)), number(depth - 1 - below(2))});
  }

  Expr condition(int depth) {
    const int kind = depth <= 1 ? 0 : below(6);
    if (kind < 3) {
      const Name name = pick<Name>({"eq", "ne", "lt", "le", "gt", "ge"});
      return Expr::call(name, {number(depth - 1), number(depth - 2)});
    }
    if (kind == 3) return !condition(depth - 1);
    const Name name = pick<Name>({"and", "or", "xor"});
    return Expr::call(name, {condition(depth - 1), condition(depth - 1)});
  }

  std::mt19937 random_;
};

}  // namespace headrace::test
