#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/key.hpp"
#include "headrace/bounds.hpp"
#include "results/table.hpp"

namespace headrace::results {

/// The rows of a table that a source draws from. Bounds and weights take one pass over their
/// columns.
class Population {
 public:
  /// Without a `count`, every draw is all the rows, in the file's order. Throws InvalidInput if
  /// there are too few, and SamplingError if none is within the bounds or has any size.
  Population(const Table& table, std::optional<std::int64_t> count, bool is_weighted,
             const AxisRanges& bounds);

  /// Rows in random order, with their `area` scaled so that its sum estimates the population's.
  Batch draw(const Table& table, std::span<const std::string> names, Key key) const;

  std::size_t bytes() const { return 4 * members_.capacity() + 8 * cumulative_.capacity(); }

 private:
  void keep_within(const Table& table, const AxisRanges& bounds);
  void weigh(const Table& table);
  void sort_by_row(const Table& table);
  std::uint32_t position_of(std::uint32_t member) const {
    return members_.empty() ? member : members_[member];
  }
  /// Calls `visit(position, value)` with each member's value in a column.
  template <class Visit>
  void scan(const Table& table, const std::string& name, const Visit& visit) const;

  std::int64_t size_;
  std::optional<std::int64_t> count_;
  /// Their positions, unless they are the whole table in its own order.
  std::vector<std::uint32_t> members_;
  /// For weighted draws, the running sum of their sizes.
  std::vector<double> cumulative_;
};

}  // namespace headrace::results
