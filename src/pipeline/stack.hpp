#pragma once

#include <cstddef>
#include <mutex>

#include "headrace/batch.hpp"

namespace headrace::pipeline {

/// Joins items along a new first axis. Each is copied as it comes, while it is still in the
/// processor's cache, and a lone item is not copied at all.
class Stack {
 public:
  explicit Stack(std::size_t rows) : rows_(rows) {}

  /// Threads may put different rows at once. Throws InvalidInput if the item's columns differ from
  /// those of the first to come.
  void put(std::size_t row, const Batch& item);
  /// Once every row is put.
  Batch finish() && { return std::move(batch_); }

 private:
  void lay_out(const Batch& item);

  std::size_t rows_;
  std::mutex mutex_;
  bool laid_out_ = false;
  Batch batch_;
};

/// The item in a stack of one, which shares its memory.
Batch only_row(const Batch& stacked);

/// The same columns in memory of their own.
Batch copy_of(const Batch& batch);

}  // namespace headrace::pipeline
