#pragma once

#include <cstdint>
#include <functional>

#include "headrace/source.hpp"
#include "pipeline/fingerprint.hpp"

namespace headrace::pipeline {

/// How a source chooses among the items of another.
struct Reindexing {
  std::int64_t size = 0;
  /// Stands for `route` in the fingerprint.
  Fingerprint rule;
  /// From an item of the new source to one of the other.
  std::function<Item(Item)> route;
  /// Turns the period and distinctness of the other source's lineage into those of the new one.
  std::function<void(Lineage&)> adapt;
};

Source reindexed(const Source& source, Reindexing reindexing);

}  // namespace headrace::pipeline
