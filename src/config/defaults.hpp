#pragma once

#include "config/override.hpp"
#include "config/repository.hpp"

namespace headrace::config {

/// The most configs that one composition may read.
inline constexpr int max_pieces = 2000;
/// The most values that they may hold between them. Every 16 bytes of text count as one more.
inline constexpr std::size_t max_values = 2'000'000;

/// What the defaults lists come to.
struct Selection {
  /// In the order of merging, each within its package.
  std::vector<Value> pieces{};
  /// The overrides that are of values, not of groups.
  std::vector<Override> changes{};
  /// A mapping of groups to their options.
  Value choices{Kind::mapping};
};

Selection select_pieces(const Repository& repository, const std::string& name,
                        const std::vector<Override>& overrides);

}  // namespace headrace::config
