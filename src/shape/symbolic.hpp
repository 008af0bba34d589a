#pragma once

#include <string>
#include <vector>

#include "base/columns.hpp"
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
};

/// Throws if `value` is a condition, or a constant that is not finite.
void check_number(const Expr& value, std::string_view owner);
/// Throws if the size is constant and not positive. Any other size is checked once its
/// parameters are known.
void check_now(const Requirement& requirement);

}  // namespace headrace::shape
