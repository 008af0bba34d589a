#include <algorithm>
#include <limits>

#include "base/fail.hpp"
#include "expr/notation.hpp"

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
  std::string lower(name);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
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

}  // namespace

std::string_view name_of(Op op) {
  return std::ranges::find(functions, op, &Function::op)->names[0];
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
