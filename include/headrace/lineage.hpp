#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace headrace {

/// What a source's items are made from, so that a split can keep the copies of one thing together.
/// An origin is a hash that stands for one shape, row or graph, in whichever source it appears.
/// A lineage borrows its source.
struct Lineage {
  using AddOrigins = std::function<void(std::int64_t index, std::vector<std::uint64_t>& origins)>;

  /// Items `i` and `i + period` are copies.
  std::int64_t period = 0;
  /// True if the first `period` items are known to be distinct, so that they need not be compared.
  bool is_distinct = false;
  /// Hashes of the underlying sources. Two sources that share no family share no origin.
  std::vector<std::uint64_t> families{};
  /// Appends an item's origins. An item of sources side by side has several.
  AddOrigins add_origins{};
};

}  // namespace headrace
