#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "pipeline/permutation.hpp"
#include "pipeline/schedule.hpp"
#include "pipeline/stack.hpp"
#include "pipeline/staged.hpp"

namespace headrace::pipeline {

/// The work of making one rank's batch. It borrows the schedule.
class Step {
 public:
  struct Result {
    Batch batch;
    std::vector<ItemWarning> warnings;
  };

  Step(const Schedule& schedule, Cursor cursor);

  static std::size_t tasks_for(const Source::Impl::Traits& traits, std::size_t rows) {
    return traits.gathers && !traits.prepares ? 1 : rows;
  }
  std::size_t tasks() const { return tasks_for(traits(), rows_); }
  /// Threads may run different tasks at once.
  void run(std::size_t task);
  /// Call after all tasks. Assembles the batch, unless that must happen on the calling thread.
  void assemble_if_allowed();
  /// Call last, on the calling thread. Throws ItemError for the first row that failed.
  Result finish();

 private:
  struct Slot {
    Pending pending;
    /// Used only for a ragged source. Other items go straight into `stack_`.
    Batch item;
    Attempt attempt;
    /// The item's columns differ from the other items'. skip_errors does not cover this error.
    bool mismatched = false;
  };

  const Source& source() const { return schedule_.source(); }
  const Source::Impl::Traits& traits() const { return source().impl().traits(); }
  std::int64_t position_of(std::size_t row) const;
  bool is_filler(std::size_t row) const { return position_of(row) >= source().size(); }
  std::uint64_t filler_draw(std::size_t row) const { return position_of(row) + 1; }
  Item item_for(std::size_t row) const;
  void gather_or_start_rows();
  bool gather();
  void start_row(std::size_t row);
  void accept(std::size_t row, Batch item);
  bool substitute(std::size_t row);
  void finish_row(std::size_t row);
  void collate_rows();
  void assemble();

  const Schedule& schedule_;
  Cursor cursor_;
  std::size_t rows_;
  std::optional<Permutation> order_;
  Array index_;
  std::vector<Slot> slots_;
  std::vector<std::shared_ptr<const void>> prepared_;
  Stack stack_;
  Result result_;
  std::optional<ItemError> error_;
};

}  // namespace headrace::pipeline
