#pragma once

#include "config/value.hpp"

namespace headrace::config {

/// An entry of a defaults list, and where that list stands.
struct Default {
  /// As written. It is a config's folder if the entry has no `group: option` form.
  std::string group{};
  Value option{};
  std::optional<std::string> package{};
  /// It has the form `group: option`, so an override can change it.
  bool is_choice = false;
  bool is_optional = false, is_override = false, is_self = false;
  Place place{};
  /// Of the config that holds the list.
  std::string outer_group{}, outer_package{};

  /// From the top folder.
  std::string group_path() const;
  /// The key that the config goes to. `header` is its own `# @package`, which this entry's hides.
  std::string final_package(const std::optional<std::string>& header = {}) const;
  /// How an override names it.
  std::string key() const;
  /// Takes the group and the option from a config's path.
  void name_config(const std::string& path);
};

Default read_default(const Value& item);

}  // namespace headrace::config
