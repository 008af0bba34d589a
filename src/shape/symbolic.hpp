#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "headrace/shape.hpp"
#include "math/similarity.hpp"

// Lets the kernels' vector formulas work on Expr.

namespace headrace {

inline Expr mul_add(const Expr& a, const Expr& b, const Expr& c) { return a * b + c; }
inline Expr sqrt(const Expr& a) { return Expr::call("sqrt", {a}); }

}  // namespace headrace

namespace headrace::shape {

using Vector = math::Vec3<Expr>;
using Placement = math::Similarity<Expr>;

inline Expr where(const Expr& condition, const Expr& yes, const Expr& no) {
  return Expr::call("where", {condition, yes, no});
}
inline Expr least(std::vector<Expr> terms) { return Expr::call("min", std::move(terms)); }
inline Expr greatest(std::vector<Expr> terms) { return Expr::call("max", std::move(terms)); }
inline Expr magnitude(const Expr& a) { return Expr::call("abs", {a}); }

/// One that is nearly 0 is exactly so, and quarter turns then keep faces exactly across their axes.
inline std::array<Expr, 2> cosine_and_sine(const Expr& angle) {
  const auto without_rounding = [](const Expr& own) {
    return std::abs(own.value().value_or(1)) < 1e-15 ? 0 : own;
  };
  return {without_rounding(Expr::call("cos", {angle})),
          without_rounding(Expr::call("sin", {angle}))};
}

/// With 0 for the coordinates past `dims`.
inline Vector vector_of(const Coordinates& c, int dims) {
  return {c.x, dims > 1 ? c.y : 0, dims > 2 ? c.z : 0};
}

/// In the order that math::Similarity::from reads them.
inline std::vector<Expr> operands_of(const Placement& placement) {
  std::vector<Expr> operands;
  operands.reserve(Placement::operand_count);
  for (const Vector& v :
       {placement.axes[0], placement.axes[1], placement.axes[2], placement.offset}) {
    operands.insert(operands.end(), {v.x, v.y, v.z});
  }
  operands.push_back(placement.scale);
  return operands;
}

/// A size that must be positive. A parameter's range may let it touch 0.
struct Requirement {
  Expr size;
  /// Completed by ", but ...".
  std::string demand;
  /// Whether it is a solid's, which is absent from a combination when the size is 0.
  bool may_vanish = false;
};

/// Throws if `value` is a condition, or a constant that is not finite.
inline void check_number(const Expr& value, std::string_view owner) {
  if (value.is_condition()) fail("{} needs numbers, not the condition {}", owner, value.text());
  if (!std::isfinite(value.value().value_or(0))) {
    fail("{} needs finite numbers, not {}", owner, *value.value());
  }
}

/// Throws if the size is constant and not positive. Any other size is checked once its parameters
/// are known.
inline void check_now(const Requirement& requirement) {
  if (const auto size = requirement.size.value(); size && !(*size > 0)) {
    fail("{}, but it is {:.10g}", requirement.demand, *size);
  }
}

/// Adds the requirement to `deferred`, unless it is constant. Then it is checked at once.
inline void require(std::vector<Requirement>& deferred, Requirement requirement) {
  check_now(requirement);
  if (!requirement.size.value()) deferred.push_back(std::move(requirement));
}

}  // namespace headrace::shape
