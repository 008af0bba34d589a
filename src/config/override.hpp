#pragma once

#include "config/value.hpp"

namespace headrace::config {

/// The most jobs in a sweep.
inline constexpr std::size_t max_jobs = 10'000;

/// What an override does, by its prefix: none, "+", "++" or "~".
enum class Action : std::uint8_t { change, add, force, remove };

struct Override {
  Action action = Action::change;
  std::string key{};
  std::optional<std::string> package{};
  /// The alternatives of a sweep, or else a single value. A removal may have no value.
  std::vector<Value> values{};
  bool is_sweep = false;
  Place place{};
  /// The override as it was typed.
  std::string text{};
};

/// Parses Hydra's override grammar.
Override parse_override(std::string_view text);

/// Values with commas between them, as a resolver's arguments are. Interpolations stay text.
std::vector<Value> parse_elements(std::string_view text, const Place& place);

/// The length of the interpolation that starts `text`.
std::size_t interpolation_length(std::string_view text, const Place& place);

}  // namespace headrace::config
