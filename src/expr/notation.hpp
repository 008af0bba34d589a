#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "expr/node.hpp"

// The grammar that the parser and the printer share.

namespace headrace::expr {

/// Python's operator precedence, loosest first.
enum class Precedence {
  none,
  either,
  both,
  negation,
  comparison,
  bit_or,
  bit_xor,
  bit_and,
  sum,
  product,
  sign,
  power,
  atom
};

struct Operator {
  std::string_view symbol;
  Op op;
  Precedence precedence;
};

/// An op with several symbols is printed with the first.
inline constexpr Operator infix_operators[] = {
    {"or", Op::logical_or, Precedence::either},  {"and", Op::logical_and, Precedence::both},
    {"==", Op::equal, Precedence::comparison},   {"!=", Op::unequal, Precedence::comparison},
    {"<", Op::less, Precedence::comparison},     {"<=", Op::less_equal, Precedence::comparison},
    {">", Op::greater, Precedence::comparison},  {">=", Op::greater_equal, Precedence::comparison},
    {"|", Op::logical_or, Precedence::bit_or},   {"^", Op::logical_xor, Precedence::bit_xor},
    {"&", Op::logical_and, Precedence::bit_and}, {"+", Op::add, Precedence::sum},
    {"-", Op::subtract, Precedence::sum},        {"*", Op::multiply, Precedence::product},
    {"/", Op::divide, Precedence::product},      {"%", Op::mod, Precedence::product},
    {"**", Op::pow, Precedence::power},
};

/// The first operator whose `member` is `value`, or null.
template <class T>
const Operator* find_infix(T Operator::* member, T value) {
  const Operator* found = std::ranges::find(infix_operators, value, member);
  return found == std::end(infix_operators) ? nullptr : found;
}

/// A chain of up to this many operators, as in a + b - c, associates to the left, and so rounds as
/// it does in Python. A longer chain becomes a balanced tree.
inline constexpr std::size_t longest_plain_chain = 16;

/// The name by which Expr::call knows `op`.
std::string_view name_of(Op op);

/// The constant that a word such as "pi" stands for.
std::optional<Expr> named_constant(std::string_view word);

/// The length in bytes of the word that starts the text, or 0.
std::size_t word_length(std::string_view text);

/// Whether Expr::parse reads `name` as a variable, with no need for Symbol("...").
bool is_plain_name(std::string_view name);

/// Text, or a formula's, cut short enough for an error message.
std::string excerpt(std::string_view text);
std::string excerpt(const Expr& formula);

}  // namespace headrace::expr
