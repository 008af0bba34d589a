#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "expr/node.hpp"
#include "expr/tape.hpp"

// Interval arithmetic that bounds the tape's floating-point results, not the real-number results.
// Rounding to nearest is monotonic, so only the C library's functions need a margin.

namespace headrace::expr {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double pi = std::numbers::pi;

/// An interval of doubles, and perhaps NaN. A zero in the interval may have either sign.
struct Range {
  double low, high;
  bool maybe_nan;

  bool only_nan() const { return low > high; }
  bool holds(double value) const { return low <= value && value <= high; }
  bool is_bounded() const { return low > -inf && high < inf; }
  bool is_point() const { return low == high && !maybe_nan; }
};

constexpr Range not_a_number{inf, -inf, true};
constexpr Range anything{-inf, inf, true};

Range exactly(double value) {
  return std::isnan(value) ? not_a_number : Range{value, value, false};
}

Range hull(Range a, Range b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.maybe_nan || b.maybe_nan};
}

Range truth(bool may_hold, bool may_fail) {
  return {may_fail ? 0. : 1., may_hold ? 1. : 0., false};
}

Range magnitude(Range a) {
  return {std::max({0.0, a.low, -a.high}), std::max({0.0, -a.low, a.high}), false};
}

Range with_margin(Range a) {
  constexpr double margin = 8 * std::numeric_limits<double>::epsilon();
  return {a.low * (a.low < 0 ? 1 + margin : 1 - margin),
          a.high * (a.high < 0 ? 1 - margin : 1 + margin), a.maybe_nan};
}

/// For an op that is monotonic in each operand.
Range at_corners(Op op, Range a, Range b) {
  Range result{inf, -inf, false};
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high})
      result = hull(result, exactly(kernel::apply(op, x, y, x)));
  }
  return result;
}

/// For a monotonic function of one operand, which is NaN outside [low, high].
Range at_ends(Op op, Range a, double low = -inf, double high = inf) {
  if (a.high < low || a.low > high) return not_a_number;
  Range result = at_corners(op, {std::max(a.low, low), std::min(a.high, high), false}, exactly(0));
  result.maybe_nan = a.low < low || a.high > high;
  return result;
}

/// Whether the range may hold phase + k * period for some integer k.
bool reaches(Range a, double phase, double period) {
  const double slack = 1e-14 * (1 + magnitude(a).high);
  return std::floor((a.high + slack - phase) / period) >= (a.low - slack - phase) / period;
}

Range wave(Op op, Range a, double crest) {
  if (!a.is_bounded()) return {-1, 1, true};
  const Range ends = with_margin(at_ends(op, a));
  return {reaches(a, crest + pi, 2 * pi) ? -1 : std::max(ends.low, -1.0),
          reaches(a, crest, 2 * pi) ? 1 : std::min(ends.high, 1.0), false};
}

Range product(Range a, Range b) {
  Range result = at_corners(Op::multiply, a, b);
  if ((a.holds(0) && !b.is_bounded()) || (b.holds(0) && !a.is_bounded())) {
    result = hull(result, {0, 0, true});
  }
  return result;
}

Range remainder(Range a, Range b) {
  if (b.is_point() && a.high - a.low < std::abs(b.low) / 2) {
    // If so short a range crosses a discontinuity, its ends come out in the wrong order.
    const double low = kernel::floored_mod(a.low, b.low), high = kernel::floored_mod(a.high, b.low);
    if (low <= high && std::isfinite(b.low)) return {low, high, false};
  }
  return {std::min(b.low, 0.0), std::max(b.high, 0.0), b.holds(0) || !a.is_bounded()};
}

Range power(Range a, Range b) {
  const Range size = with_margin(at_corners(Op::pow, magnitude(a), b));
  const bool is_whole = b.low == b.high && std::floor(b.low) == b.low;
  // An odd power keeps the sign, even of a zero. No power of -inf is NaN.
  const bool maybe_odd = b.low != b.high || std::abs(std::fmod(b.low, 2)) == 1;
  const bool maybe_negative = maybe_odd && (a.low < 0 || (a.low == 0 && b.low < 0));
  if (maybe_negative && is_whole && a.high < 0) return {-size.high, -size.low, false};
  return {maybe_negative ? -size.high : size.low, size.high, a.low < 0 && !is_whole};
}

Range compare(Op op, Range a, Range b) {
  if (a.only_nan() || b.only_nan()) return exactly(op == Op::unequal ? 1 : 0);
  if (op == Op::equal || op == Op::unequal) {
    const bool may_meet = a.low <= b.high && b.low <= a.high;
    const bool may_differ = !(may_meet && a.is_point() && b.is_point());
    return op == Op::equal ? truth(may_meet, may_differ) : truth(may_differ, may_meet);
  }
  const Range result = at_corners(op, a, b);
  return a.maybe_nan || b.maybe_nan ? hull(result, exactly(0)) : result;
}

/// The range of an op that propagates NaN, over the operands that are not NaN.
Range of_numbers(Op op, Range a, Range b) {
  switch (op) {
    case Op::negate:
    case Op::sign:
    case Op::floor:
    case Op::ceiling:
    case Op::logical_not:
      return at_ends(op, a);
    case Op::abs:
    case Op::square:
      return at_ends(op, magnitude(a));
    case Op::sqrt:
      return at_ends(op, a, 0);
    case Op::add:
    case Op::subtract:
    case Op::min:
    case Op::max:
    case Op::logical_and:
    case Op::logical_or:
    case Op::logical_xor:
      return at_corners(op, a, b);
    case Op::multiply:
      return product(a, b);
    case Op::divide:
      if (b.holds(0) || (!a.is_bounded() && !b.is_bounded())) return anything;
      return at_corners(op, a, b);
    case Op::mod:
      return remainder(a, b);
    case Op::exp:
    case Op::atan:
    case Op::sinh:
    case Op::tanh:
    case Op::erf:
      return with_margin(at_ends(op, a));
    case Op::cosh:
      return with_margin(at_ends(op, magnitude(a)));
    case Op::log:
      return with_margin(at_ends(op, a, 0));
    case Op::asin:
    case Op::acos:
      return with_margin(at_ends(op, a, -1, 1));
    case Op::sin:
      return wave(op, a, pi / 2);
    case Op::cos:
      return wave(op, a, 0);
    case Op::tan:
      if (!a.is_bounded() || reaches(a, pi / 2, pi)) return {-inf, inf, !a.is_bounded()};
      return with_margin(at_ends(op, a));
    case Op::atan2:
      if (a.holds(0) && b.low <= 0) return {-pi, pi, false};
      return with_margin(at_corners(op, a, b));
    default:
      return anything;
  }
}

Range of_op(Op op, Range a, Range b, Range c) {
  if (is_comparison(op)) return compare(op, a, b);
  if (op == Op::where) return a.low > 0 ? b : a.high > 0 ? hull(b, c) : c;
  if (op == Op::heaviside) {
    Range result{a.low < 0 ? 0.0 : 1.0, a.high > 0 ? 1.0 : 0.0, a.maybe_nan};
    if (result.only_nan()) result = {inf, -inf, a.maybe_nan};
    return a.holds(0) ? hull(result, b) : result;
  }
  const bool maybe_nan = a.maybe_nan || b.maybe_nan;
  Range result = not_a_number;
  if (!a.only_nan() && !b.only_nan()) result = op == Op::pow ? power(a, b) : of_numbers(op, a, b);
  // Both pow(nan, 0) and pow(1, nan) are 1.
  if (op == Op::pow && ((a.maybe_nan && b.holds(0)) || (b.maybe_nan && a.holds(1)))) {
    result = hull(result, exactly(1));
  }
  result.maybe_nan |= maybe_nan;
  return result;
}

}  // namespace

Interval range_of(const Tape& tape, std::span<const Interval> inputs) {
  const kernel::Formulas view = tape.view();
  std::vector<Range> registers(view.register_count);
  for (const kernel::Instruction& step : view.instructions) {
    if (step.op == Op::constant) {
      registers[step.result] = exactly(view.constants[step.a]);
    } else if (step.op == Op::input) {
      const auto [low, high] = inputs[step.a];
      registers[step.result] = low <= high ? Range{low, high, false} : anything;
    } else if (step.op != Op::output) {
      registers[step.result] =
          of_op(step.op, registers[step.a], registers[step.b], registers[step.c]);
    } else {
      const Range& result = registers[step.a];
      if (result.only_nan()) break;
      return {result.low, result.high};
    }
  }
  return {-inf, inf};
}

}  // namespace headrace::expr
