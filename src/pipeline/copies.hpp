#pragma once

#include <cstdint>
#include <vector>

#include "headrace/lineage.hpp"

namespace headrace::pipeline {

/// A source's items in groups, each of which holds the copies of one thing.
struct Copies {
  /// Item i is in the group of item `i % period`.
  std::int64_t period = 0;
  /// The groups of the first `period` items, numbered as they first appear. It is empty if each of
  /// those items has a group of its own.
  std::vector<std::int64_t> groups{};

  std::int64_t group_count() const;
  std::int64_t group_of(std::int64_t index) const {
    return groups.empty() ? index % period : groups[index % period];
  }
};

/// Items that share an origin, or are linked through others that do, form a group. An origin that
/// all items share links nothing, as it cannot be kept out of any part of a split.
///
/// Throws InvalidInput if different items are all linked, or are too many to compare.
Copies find_copies(const Lineage& lineage);

/// Adds the families of `part` to those of `whole`. False if the two had one in common.
bool merge_families(Lineage& whole, const Lineage& part);

}  // namespace headrace::pipeline
