#pragma once

#include "config/value.hpp"

namespace headrace::config {

/// The defaults of a schema in the notation of Store::add_schema, each with its type.
Value read_schema(const Node& node);

/// Converts `value` to `type` by OmegaConf's rules. Interpolations and missing values are left as
/// they are. `key` is for messages.
Value conformed(Value value, const TypePtr& type, const std::string& key);

/// Throws, for a key that `mapping` lacks.
[[noreturn]] void refuse_key(const Value& mapping, const std::string& mapping_key,
                             const std::string& key, const Place& place);

}  // namespace headrace::config
