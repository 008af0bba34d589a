#pragma once

#include "config/override.hpp"

// Changes to a tree, by OmegaConf's and Hydra's rules.

namespace headrace::config {

/// Mappings join, other values replace, and a missing value replaces nothing.
void merge(Value& root, Value source);

/// For an override of a value, which is no sweep.
void apply(Value& root, const Override& change);

/// As the override `++key=value`.
void force(Value& root, const std::string& key, Value value);

}  // namespace headrace::config
