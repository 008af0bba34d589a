#pragma once

#include <cstdint>
#include <vector>

#include "headrace/lineage.hpp"

namespace headrace::pipeline {

/// A partition of a source's items. Each group holds the copies of one shape, row or graph.
struct Copies {
  /// Item i is in the group of item `i % period`.
  std::int64_t period = 0;
  /// The group of each of the first `period` items, numbered by first appearance. The list is empty
  /// if each of those items has a group of its own.
  std::vector<std::int64_t> groups{};

  std::int64_t group_count() const;
  std::int64_t group_of(std::int64_t index) const {
    return groups.empty() ? index % period : groups[index % period];
  }
};

/// Groups the items that share an origin, directly or transitively, by union-find. An origin that
/// all items share is ignored, since no split could keep it out of any part. Throws InvalidInput if
/// different items are all linked, or are too many to compare.
Copies find_copies(const Lineage& lineage);

}  // namespace headrace::pipeline
