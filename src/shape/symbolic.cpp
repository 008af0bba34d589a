#include "shape/symbolic.hpp"

#include <cmath>

#include "base/fail.hpp"

namespace headrace::shape {

void check_number(const Expr& value, std::string_view owner) {
  if (value.is_condition()) fail("{} needs numbers, not the condition {}", owner, value.text());
  if (!std::isfinite(value.value().value_or(0))) {
    fail("{} needs finite numbers, not {}", owner, *value.value());
  }
}

void check_now(const Requirement& requirement) {
  if (const auto size = requirement.size.value(); size && !(*size > 0)) {
    fail("{}, but it is {}", requirement.demand, *size);
  }
}

}  // namespace headrace::shape
