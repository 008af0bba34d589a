#include "expr/notation.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace headrace::expr {
namespace {

constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

struct Function {
  Op op;
  std::size_t fewest_arguments, most_arguments;
  /// The canonical name, then any alias from SymPy or NumPy, in lower case.
  std::string_view names[2];
};

constexpr Function functions[] = {
    {Op::abs, 1, 1, {"abs"}},
    {Op::acos, 1, 1, {"acos", "arccos"}},
    {Op::add, 1, many, {"add"}},
    {Op::logical_and, 1, many, {"and"}},
    {Op::asin, 1, 1, {"asin", "arcsin"}},
    {Op::atan, 1, 1, {"atan", "arctan"}},
    {Op::atan2, 2, 2, {"atan2", "arctan2"}},
    {Op::ceiling, 1, 1, {"ceiling", "ceil"}},
    {Op::cos, 1, 1, {"cos"}},
    {Op::cosh, 1, 1, {"cosh"}},
    {Op::divide, 2, 2, {"divide"}},
    {Op::equal, 2, 2, {"eq", "equality"}},
    {Op::erf, 1, 1, {"erf"}},
    {Op::exp, 1, 1, {"exp"}},
    {Op::floor, 1, 1, {"floor"}},
    {Op::greater_equal, 2, 2, {"ge", "greaterthan"}},
    {Op::greater, 2, 2, {"gt", "strictgreaterthan"}},
    {Op::heaviside, 1, 2, {"heaviside"}},
    {Op::less_equal, 2, 2, {"le", "lessthan"}},
    {Op::log, 1, 2, {"log", "ln"}},
    {Op::less, 2, 2, {"lt", "strictlessthan"}},
    {Op::max, 1, many, {"max", "maximum"}},
    {Op::min, 1, many, {"min", "minimum"}},
    {Op::mod, 2, 2, {"mod"}},
    {Op::multiply, 1, many, {"mul", "multiply"}},
    {Op::unequal, 2, 2, {"ne", "unequality"}},
    {Op::negate, 1, 1, {"negative"}},
    {Op::logical_not, 1, 1, {"not"}},
    {Op::logical_or, 1, many, {"or"}},
    {Op::pow, 2, 2, {"pow", "power"}},
    {Op::sign, 1, 1, {"sign"}},
    {Op::sin, 1, 1, {"sin"}},
    {Op::sinh, 1, 1, {"sinh"}},
    {Op::sqrt, 1, 1, {"sqrt"}},
    {Op::square, 1, 1, {"square"}},
    {Op::subtract, 2, 2, {"subtract"}},
    {Op::tan, 1, 1, {"tan"}},
    {Op::tanh, 1, 1, {"tanh"}},
    {Op::where, 3, 3, {"where", "ite"}},
    {Op::logical_xor, 1, many, {"xor"}},
};

const Function& function_named(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const Function& function : functions) {
    for (const std::string_view known : function.names) {
      if (!known.empty() && known == lower) return function;
    }
  }
  std::vector<std::string_view> offered;
  for (const Function& function : functions) offered.push_back(function.names[0]);
  fail("the function '{}' is not supported; a formula may use {}", excerpt(name),
       fmt::join(offered, ", "));
}

void check_count(const Function& function, std::string_view name, std::size_t count) {
  const std::size_t fewest = function.fewest_arguments, most = function.most_arguments;
  if (count >= fewest && count <= most) return;
  std::string wanted = std::to_string(fewest);
  if (most != fewest) wanted += " or " + (most == many ? "more" : std::to_string(most));
  fail("'{}' takes {} argument{}, not {}", name, wanted, most == 1 ? "" : "s", count);
}

/// Excludes the spaces, dashes and signs that come with pasted text: "x≤1" is not a name.
bool is_non_ascii_letter(char32_t code) {
  if (code < U'À') return code == U'µ';
  const bool is_punctuation = code >= 0x2000 && code < 0x2070;
  const bool is_symbol = code >= 0x2190 && code < 0x3005;
  return !is_punctuation && !is_symbol && code != U'×' && code != U'÷' && code != 0xFEFF;
}

/// The length of the letter, digit or underscore that starts the text, or 0.
std::size_t letter_length(std::string_view text) {
  const auto [code, length] = first_character(text);
  const bool is_letter = (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
  const bool is_digit = code >= '0' && code <= '9';
  return is_letter || is_digit || code == '_' || is_non_ascii_letter(code) ? length : 0;
}

}  // namespace

std::string_view name_of(Op op) {
  return std::ranges::find(functions, op, &Function::op)->names[0];
}

std::optional<Expr> named_constant(std::string_view word) {
  if (word == "pi") return std::numbers::pi;
  if (word == "inf" || word == "oo") return std::numeric_limits<double>::infinity();
  if (word == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (word == "True" || word == "true") return Expr::truth(true);
  if (word == "False" || word == "false") return Expr::truth(false);
  return std::nullopt;
}

std::size_t word_length(std::string_view text) {
  if (text.empty() || (text[0] >= '0' && text[0] <= '9')) return 0;
  std::size_t length = 0;
  while (length < text.size()) {
    const std::size_t more = letter_length(text.substr(length));
    if (more == 0) break;
    length += more;
  }
  return length;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && word_length(name) == name.size() && !named_constant(name) &&
         name != "and" && name != "or" && name != "not";
}

std::string excerpt(std::string_view text) {
  const std::string_view start = truncated(text, 80);
  return std::string(start) + (start.size() < text.size() ? "..." : "");
}

}  // namespace headrace::expr

namespace headrace {

Expr Expr::call(std::string_view function, std::vector<Expr> arguments) {
  using expr::Op;
  const expr::Function& found = expr::function_named(function);
  expr::check_count(found, function, arguments.size());
  if (found.most_arguments == expr::many) return expr::make_balanced(found.op, arguments);
  if (found.op == Op::log && arguments.size() == 2) {
    return expr::make(Op::log, arguments[0]) / expr::make(Op::log, arguments[1]);
  }
  if (found.op == Op::heaviside && arguments.size() == 1) {
    return expr::make(Op::heaviside, arguments[0], 0.5);
  }
  return expr::make(found.op, arguments);
}

}  // namespace headrace
