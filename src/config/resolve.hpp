#pragma once

#include "config/value.hpp"

namespace headrace::config {

/// How much interpolations may add to a tree, in values. Every 16 bytes of text count as one more.
inline constexpr std::size_t max_interpolation_growth = 200'000;

/// The tree with every interpolation replaced by its value. Its `hydra` section is there to be
/// referred to, and is left out.
Value resolved(const Value& root);

/// What `key` holds or stands for, with the interpolations within it as written. Nothing if it is
/// absent or missing.
std::optional<Value> value_at(const Value& root, const std::string& key);
/// The same, but also nothing if it cannot be resolved yet.
std::optional<Value> target_of(const Value& root, const std::string& key);

}  // namespace headrace::config
