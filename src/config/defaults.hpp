#pragma once

#include "config/override.hpp"
#include "config/repository.hpp"

namespace headrace::config {

/// The most configs that one composition may read.
inline constexpr int max_configs = 2000;
/// The most values that those configs may hold in all. Every 16 bytes of text count as one more.
inline constexpr std::size_t max_values = 2'000'000;

/// The result of expanding the defaults lists.
struct Selection {
  /// The configs in the order of merging, each nested under its package.
  std::vector<Value> configs{};
  /// The overrides that change values, not groups.
  std::vector<Override> changes{};
  /// A mapping of groups to their options.
  Value choices{Kind::mapping};
};

Selection select_configs(const Repository& repository, const std::string& name,
                         const std::vector<Override>& overrides);

}  // namespace headrace::config
