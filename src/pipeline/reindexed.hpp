#pragma once

#include <cstdint>
#include <functional>

#include "headrace/source.hpp"
#include "pipeline/fingerprint.hpp"

namespace headrace::pipeline {

/// A mapping from the items of a new source to the items of an inner source.
struct Reindexing {
  std::int64_t size = 0;
  /// Identifies `route` in the new source's fingerprint.
  Fingerprint rule;
  std::function<Item(Item)> route;
  /// Turns the period and distinctness of the inner source's lineage into the new source's.
  std::function<void(Lineage&)> adapt;
};

Source reindexed(const Source& source, Reindexing reindexing);

}  // namespace headrace::pipeline
