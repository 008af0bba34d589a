#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "base/text.hpp"

// Slow to compile: include it only from source files.

namespace headrace {

using OrderedJson = nlohmann::ordered_json;

/// One line that a terminal can show safely. nlohmann/json alone leaves C1 control codes unescaped.
inline std::string json_line(const OrderedJson& value) {
  return printable(value.dump(-1, ' ', false, OrderedJson::error_handler_t::replace));
}

}  // namespace headrace
