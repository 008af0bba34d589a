#pragma once

#include <string>
#include <string_view>

#include "long_call.hpp"

namespace headrace::python {

template <class Value>
nanobind::bytes to_bytes(const Value& value) {
  const std::string bytes = [&] {
    const LongCall call;
    return value.serialize();
  }();
  return nanobind::bytes(bytes.data(), bytes.size());
}

template <class Value>
Value from_bytes(const nanobind::bytes& data) {
  const std::string_view bytes(data.c_str(), data.size());
  const LongCall call;
  return Value::deserialize(bytes);
}

}  // namespace headrace::python
