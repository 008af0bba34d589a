#pragma once

#include <utility>

#include <fmt/format.h>

#include "headrace/errors.hpp"

namespace headrace {

/// Throws an error with a formatted message, which should name the input, the cause and the fix.
template <class Error = InvalidInput, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace headrace
