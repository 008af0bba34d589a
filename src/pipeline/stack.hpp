#pragma once

#include <cstddef>
#include <mutex>

#include "headrace/batch.hpp"

namespace headrace::pipeline {

/// Stacks items along a new first axis. Each item is copied on arrival, while it is still in the
/// processor's cache. The only item of a one-row stack is not copied at all.
class Stack {
 public:
  explicit Stack(std::size_t rows) : rows_(rows) {}

  /// Threads may put different rows at once. Throws InvalidInput if the item's columns differ from
  /// the columns of the first item put.
  void put(std::size_t row, const Batch& item);
  /// Call once every row has been put.
  Batch finish() && { return std::move(batch_); }

 private:
  void lay_out(const Batch& item);

  std::size_t rows_;
  std::mutex mutex_;
  bool laid_out_ = false;
  Batch batch_;
};

/// A view of the only item in a one-row stack.
Batch only_row(const Batch& stacked);

}  // namespace headrace::pipeline
