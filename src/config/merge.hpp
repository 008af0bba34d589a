#pragma once

#include "config/override.hpp"

// Changes to a tree, by OmegaConf's and Hydra's rules.

namespace headrace::config {

/// Merges mappings key by key. Any other value replaces the old one, unless it is missing ("???").
void merge(Value& root, Value source);

/// Applies an override of a value. The override must not be a sweep.
void apply(Value& root, const Override& change);

/// As the override `++key=value`.
void force(Value& root, const std::string& key, const Value& value);

}  // namespace headrace::config
