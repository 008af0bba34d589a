#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "pipeline/permutation.hpp"
#include "pipeline/schedule.hpp"
#include "pipeline/stack.hpp"
#include "pipeline/staged.hpp"

namespace headrace::pipeline {

/// One rank's batch in the making. It borrows the schedule.
class Step {
 public:
  struct Result {
    Batch batch;
    std::vector<ItemWarning> warnings;
  };

  Step(const Schedule& schedule, Place place);

  std::size_t tasks() const { return traits().gathers ? 1 : rows_; }
  /// Threads may run different tasks at once.
  void run(std::size_t task);
  /// After all tasks, does what else a worker may.
  void settle();
  /// After that, on the calling thread. Throws ItemError for the first row that failed.
  Result finish();

 private:
  struct Slot {
    Pending pending;
    /// Only if ragged.
    Batch item;
    Attempt attempt;
    /// The item was made, but does not fit the others. That is no reason to skip it.
    bool misfit = false;
  };

  const Source& source() const { return schedule_.source(); }
  const Source::Impl::Traits& traits() const { return source().impl().traits(); }
  std::int64_t position_of(std::size_t row) const;
  bool is_filler(std::size_t row) const { return position_of(row) >= source().size(); }
  std::uint64_t filler_draw(std::size_t row) const { return position_of(row) + 1; }
  Item item_for(std::size_t row) const;
  bool gather();
  void start_row(std::size_t row);
  void accept(std::size_t row, Batch item);
  bool stand_in(std::size_t row);
  void settle_row(std::size_t row);
  void pass_on_warnings(Attempt& attempt);
  void collate_rows();
  void assemble();

  const Schedule& schedule_;
  Place place_;
  std::size_t rows_;
  std::optional<Permutation> order_;
  Array index_;
  std::vector<Slot> slots_;
  Stack stack_;
  Result result_;
  std::optional<ItemError> error_;
};

}  // namespace headrace::pipeline
