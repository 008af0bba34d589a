#pragma once

#include "config/value.hpp"

namespace headrace::config {

/// How much interpolations may add to a tree, in values. Every 16 bytes of text count as one more.
inline constexpr std::size_t max_interpolation_growth = 200'000;

/// The tree with every interpolation replaced by its value. Its `hydra` section is there to be
/// referred to, and is left out.
Value resolved(const Value& root);

/// The value at `key`, or its target if it is an interpolation. Nested interpolations are left
/// unresolved. Nothing if the key is absent or its value is missing.
std::optional<Value> value_at(const Value& root, const std::string& key);
/// As `value_at`, but gives nothing for an interpolation that cannot be resolved yet.
std::optional<Value> target_of(const Value& root, const std::string& key);

}  // namespace headrace::config
