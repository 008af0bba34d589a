#include "expr/node.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <set>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/key.hpp"
#include "expr/notation.hpp"

namespace headrace::expr {
namespace {

Node constant_node(double value, bool is_condition) {
  // Zero and NaN are made canonical, so that equal constants have equal bits.
  value = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0;
  const std::uint64_t hash = std::bit_cast<std::uint64_t>(value) + (is_condition ? 1 : 0);
  return {.is_condition = is_condition, .hash = hash, .value = value};
}

/// Zero, one, false and true are static nodes, with no allocation or reference counting.
std::shared_ptr<const Node> static_constant(bool is_one, bool is_condition) {
  static const auto* const nodes = new Node[4]{constant_node(0, false), constant_node(1, false),
                                               constant_node(0, true), constant_node(1, true)};
  return {std::shared_ptr<const Node>(), &nodes[(is_condition ? 2 : 0) + (is_one ? 1 : 0)]};
}

bool is(const Expr& formula, double value) { return formula.value() == std::optional(value); }

void check_types(Op op, std::span<const Expr> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool wants_condition =
        op == Op::where ? i == 0 || arguments[1].is_condition() : is_logical(op);
    if (arguments[i].is_condition() == wants_condition) continue;
    if (wants_condition) {
      fail("'{}' needs a condition, such as x > 0, but '{}' is a number", name_of(op),
           excerpt(arguments[i]));
    }
    fail("'{}' needs a number, but '{}' is a condition; where(condition, 1, 0) makes it a number",
         name_of(op), excerpt(arguments[i]));
  }
}

/// Rewrites a small integer or half-integer power as multiplications and a square root.
std::optional<Expr> expand_power(const Expr& base, double exponent) {
  if (!(std::abs(exponent) <= 8) || std::floor(2 * exponent) != 2 * exponent) return std::nullopt;
  if (exponent < 0) return 1 / make(Op::pow, base, -exponent);
  if (exponent == 0) return 1;
  if (exponent == 0.5) return make(Op::sqrt, base);
  if (exponent == 1) return base;
  const double odd_part = std::fmod(exponent, 2);
  if (odd_part == 0) return make(Op::square, make(Op::pow, base, exponent / 2));
  const double last = odd_part == 1 ? 1 : 0.5;
  return make(Op::pow, base, exponent - last) * make(Op::pow, base, last);
}

std::optional<Expr> simplify(Op op, std::span<const Expr> arguments) {
  const Expr& a = arguments.front();
  const Expr& b = arguments.back();
  switch (op) {
    case Op::negate:
    case Op::logical_not:
      if (a.node().op == op) return a.node().arguments[0];
      break;
    case Op::add:
    case Op::subtract:
      if (is(b, 0)) return a;
      if (is(a, 0)) return op == Op::add ? b : -b;
      break;
    case Op::multiply:
      if (is(a, 0) || is(b, 1)) return a;
      if (is(b, 0) || is(a, 1)) return b;
      if (is(a, -1)) return -b;
      if (is(b, -1)) return -a;
      if (a.same_as(b)) return make(Op::square, a);
      break;
    case Op::divide:
      if (is(b, 1)) return a;
      break;
    case Op::pow:
      if (b.value()) return expand_power(a, *b.value());
      break;
    case Op::logical_and:
    case Op::logical_or: {
      const double decisive = op == Op::logical_or ? 1 : 0;
      if (a.value()) return is(a, decisive) ? a : b;
      if (b.value()) return is(b, decisive) ? b : a;
      break;
    }
    case Op::where:
      if (a.value()) return is(a, 1) ? arguments[1] : b;
      if (arguments[1].same_as(b)) return b;
      break;
    default:
      break;
  }
  return std::nullopt;
}

bool same_but_for_arguments(const Node& a, const Node& b) {
  return a.hash == b.hash && a.op == b.op && a.is_condition == b.is_condition && a.name == b.name &&
         std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value);
}

}  // namespace

Expr make(Op op, std::span<const Expr> arguments) {
  check_types(op, arguments);
  if (auto simpler = simplify(op, arguments)) return *std::move(simpler);

  const bool is_condition =
      is_comparison(op) || is_logical(op) || (op == Op::where && arguments[1].is_condition());
  int deepest = 0;
  for (const Expr& argument : arguments) deepest = std::max(deepest, argument.node().depth);
  if (deepest == 0) {
    const double value =
        kernel::apply(op, arguments.front().node().value,
                      arguments[arguments.size() / 2].node().value, arguments.back().node().value);
    return is_condition ? Expr::truth(value != 0) : Expr(value);
  }
  if (deepest >= max_depth) {
    fail("a formula is nested more than {} deep; give a long sum all at once, as Add(a, b, c, ...)",
         max_depth);
  }

  Key hash(static_cast<std::uint64_t>(op));
  for (const Expr& argument : arguments) hash = hash.child(argument.node().hash);
  Node node{.op = op, .is_condition = is_condition, .depth = deepest + 1, .hash = hash.bits()};
  node.arguments.assign(arguments.begin(), arguments.end());
  return Expr(std::make_shared<const Node>(std::move(node)));
}

Expr make_balanced(Op op, std::span<const Expr> terms) {
  if (terms.size() == 1) {
    check_types(op, terms);
    return terms[0];
  }
  const std::size_t half = (terms.size() + 1) / 2;
  return make(op, make_balanced(op, terms.first(half)), make_balanced(op, terms.subspan(half)));
}

std::vector<const Expr*> bottom_up(std::span<const Expr> formulas) {
  struct Visit {
    const Expr* formula;
    bool arguments_done;
  };
  std::vector<const Expr*> order;
  std::unordered_set<const Node*> seen;
  std::vector<Visit> stack;
  for (const Expr& root : formulas) {
    stack.push_back({&root, false});
    while (!stack.empty()) {
      const Visit visit = stack.back();
      stack.pop_back();
      if (visit.arguments_done) {
        order.push_back(visit.formula);
      } else if (const Node& node = visit.formula->node(); seen.insert(&node).second) {
        stack.push_back({visit.formula, true});
        for (const bool deepest : {false, true}) {
          for (const Expr& argument : node.arguments) {
            if ((argument.node().depth + 1 == node.depth) == deepest) {
              stack.push_back({&argument, false});
            }
          }
        }
      }
    }
  }
  return order;
}

}  // namespace headrace::expr

namespace headrace {

using expr::Node;
using expr::Op;

Expr::Expr(double value)
    : node_(value == 0 || value == 1
                ? expr::static_constant(value == 1, false)
                : std::make_shared<const Node>(expr::constant_node(value, false))) {}

Expr Expr::truth(bool value) { return Expr(expr::static_constant(value, true)); }

Expr Expr::variable(std::string name) {
  const std::uint64_t hash = std::hash<std::string>()(name);
  Node node{.op = Op::input, .depth = 1, .hash = hash, .name = std::move(name)};
  return Expr(std::make_shared<const Node>(std::move(node)));
}

bool Expr::is_condition() const { return node_->is_condition; }

std::optional<double> Expr::value() const {
  return node_->op == Op::constant ? std::optional(node_->value) : std::nullopt;
}

std::vector<std::string> Expr::variables() const {
  if (value()) return {};
  std::set<std::string> names;
  for (const Expr* part : expr::bottom_up({this, 1})) {
    if (part->node().op == Op::input) names.insert(part->node().name);
  }
  return {names.begin(), names.end()};
}

bool Expr::same_as(const Expr& other) const {
  if (!expr::same_but_for_arguments(node(), other.node())) return false;
  if (node_ == other.node_ || node_->arguments.empty()) return true;

  using Pair = std::pair<const Node*, const Node*>;
  std::set<Pair> seen;
  std::vector<Pair> stack{{&node(), &other.node()}};
  while (!stack.empty()) {
    const auto [a, b] = stack.back();
    stack.pop_back();
    if (a == b || !seen.emplace(a, b).second) continue;
    if (!expr::same_but_for_arguments(*a, *b)) return false;
    for (std::size_t i = 0; i < a->arguments.size(); ++i) {
      stack.emplace_back(&a->arguments[i].node(), &b->arguments[i].node());
    }
  }
  return true;
}

Expr operator-(const Expr& a) { return expr::make(Op::negate, a); }
Expr operator+(const Expr& a, const Expr& b) { return expr::make(Op::add, a, b); }
Expr operator-(const Expr& a, const Expr& b) { return expr::make(Op::subtract, a, b); }
Expr operator*(const Expr& a, const Expr& b) { return expr::make(Op::multiply, a, b); }
Expr operator/(const Expr& a, const Expr& b) { return expr::make(Op::divide, a, b); }
Expr operator<(const Expr& a, const Expr& b) { return expr::make(Op::less, a, b); }
Expr operator<=(const Expr& a, const Expr& b) { return expr::make(Op::less_equal, a, b); }
Expr operator>(const Expr& a, const Expr& b) { return expr::make(Op::greater, a, b); }
Expr operator>=(const Expr& a, const Expr& b) { return expr::make(Op::greater_equal, a, b); }
Expr operator==(const Expr& a, const Expr& b) { return expr::make(Op::equal, a, b); }
Expr operator!=(const Expr& a, const Expr& b) { return expr::make(Op::unequal, a, b); }
Expr operator!(const Expr& a) { return expr::make(Op::logical_not, a); }
Expr operator&&(const Expr& a, const Expr& b) { return expr::make(Op::logical_and, a, b); }
Expr operator||(const Expr& a, const Expr& b) { return expr::make(Op::logical_or, a, b); }

}  // namespace headrace
