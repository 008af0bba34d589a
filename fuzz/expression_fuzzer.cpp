// Any text is refused, or is a formula whose own text reads back as the same.

#include <cstdint>
#include <cstdlib>

#include "headrace/errors.hpp"
#include "headrace/expr.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using headrace::Expr;
  Expr formula;
  std::string text;
  try {
    formula = Expr::parse({reinterpret_cast<const char*>(data), size});
    text = formula.text();
  } catch (const headrace::InvalidInput&) {
    return 0;
  }
  if (!Expr::parse(text).same_as(formula)) std::abort();
  return 0;
}
