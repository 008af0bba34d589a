#pragma once

#include <cstddef>
#include <cstdint>

#include "math/span.hpp"

namespace headrace::kernel {

// clang-format off
enum class Op : std::uint8_t {
  // These move values into and out of registers.
  constant, input, output,
  negate, add, subtract, multiply, divide, square, sqrt, abs, min, max,
  sign, floor, ceiling, heaviside,
  // These call the C library.
  mod, pow, exp, log, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, erf,
  // A condition is 1 or 0.
  equal, unequal, less, less_equal, greater, greater_equal,
  logical_not, logical_and, logical_or, logical_xor,
  where
};
// clang-format on

inline constexpr std::size_t op_count = static_cast<std::size_t>(Op::where) + 1;

/// Sets register `result` from registers a, b and c; those that the op does not take repeat `a`.
/// For Op::constant and Op::input, `a` numbers a constant or a column instead, and for Op::output
/// `result` numbers a column.
struct Instruction {
  Op op;
  std::uint32_t result, a, b, c;
};

/// Formulas lowered to a tape of instructions. If all are constant there are no instructions, and
/// `constants` holds their values.
struct Formulas {
  HEADRACE_KERNEL bool varies() const { return !instructions.empty(); }

  Span<Instruction> instructions{};
  Span<double> constants{};
  std::uint32_t register_count = 0;
  /// The number of formulas.
  std::uint32_t size = 0;
};

/// The remainder with the divisor's sign, as in Python.
HEADRACE_KERNEL double floored_mod(double a, double b) {
  const double rest = ::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Vector code calls this for one lane at a time, so every instruction set gives the same bits.
HEADRACE_KERNEL double call_library(Op op, double a, double b) {
  // clang-format off
  switch (op) {
    case Op::mod: return floored_mod(a, b);
    case Op::pow: return ::pow(a, b);
    case Op::exp: return ::exp(a);
    case Op::log: return ::log(a);
    case Op::sin: return ::sin(a);
    case Op::cos: return ::cos(a);
    case Op::tan: return ::tan(a);
    case Op::asin: return ::asin(a);
    case Op::acos: return ::acos(a);
    case Op::atan: return ::atan(a);
    case Op::atan2: return ::atan2(a, b);
    case Op::sinh: return ::sinh(a);
    case Op::cosh: return ::cosh(a);
    case Op::tanh: return ::tanh(a);
    case Op::erf: return ::erf(a);
    default: return a;
  }
  // clang-format on
}

/// The value of any op that computes. NaN spreads as it does in NumPy.
template <class Real>
HEADRACE_KERNEL Real apply(Op op, Real a, Real b, Real c) {
  const Real zero(0), one(1);
  // clang-format off
  switch (op) {
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::square: return a * a;
    case Op::sqrt: return sqrt(a);
    case Op::abs: return abs(a);
    case Op::min: return select(b < a, b, select(b >= a, a, a + b));
    case Op::max: return select(b > a, b, select(b <= a, a, a + b));
    case Op::sign: return select(a > zero, one, select(a < zero, -one, a));
    // Some instruction sets would drop the sign of a zero.
    case Op::floor: return select(a == zero, a, floor(a));
    case Op::ceiling: return select(a == zero, a, -floor(-a));
    case Op::heaviside: return select(a > zero, one, select(a < zero, zero, select(a == zero, b, a)));
    case Op::equal: return select(a == b, one, zero);
    case Op::unequal:
    case Op::logical_xor: return select(a == b, zero, one);
    case Op::less: return select(a < b, one, zero);
    case Op::less_equal: return select(a <= b, one, zero);
    case Op::greater: return select(a > b, one, zero);
    case Op::greater_equal: return select(a >= b, one, zero);
    case Op::logical_not: return one - a;
    case Op::logical_and: return min(a, b);
    case Op::logical_or: return max(a, b);
    case Op::where: return select(a > zero, b, c);
    default: return call_library(op, a, b);
  }
  // clang-format on
}

/// Runs a whole tape for one row. `input(i)` gives a number; `outputs` and `registers` are indexed.
template <class Input, class Slots>
HEADRACE_KERNEL void run_row(const Formulas& tape, const Input& input, Slots outputs,
                             Slots registers) {
  for (std::size_t i = 0; i < tape.instructions.size; ++i) {
    const Instruction step = tape.instructions[i];
    if (step.op == Op::constant) {
      registers[step.result] = tape.constants[step.a];
    } else if (step.op == Op::input) {
      registers[step.result] = input(step.a);
    } else if (step.op == Op::output) {
      outputs[step.result] = registers[step.a];
    } else {
      registers[step.result] =
          apply(step.op, registers[step.a], registers[step.b], registers[step.c]);
    }
  }
}

}  // namespace headrace::kernel
