#pragma once

#include <cstddef>
#include <cstdint>

#include "headrace/loader.hpp"

namespace headrace::pipeline {

/// Where a step starts. `position` counts all ranks' items, so it suits any batch or world size.
struct Cursor {
  std::int64_t epoch = 0;
  std::int64_t position = 0;

  friend bool operator==(const Cursor&, const Cursor&) = default;
};

/// Cuts epochs into steps, and each step into this rank's shard. It is immutable.
class Schedule {
 public:
  /// The arguments are as for Loader's constructor and Loader::set_shard, and so are the errors.
  Schedule(Source source, LoaderOptions options, Shard shard, Shard worker = {});

  bool is_for(Shard shard, Shard worker) const { return shard == shard_ && worker == worker_; }

  const Source& source() const { return source_; }
  const LoaderOptions& options() const { return options_; }

  std::int64_t steps_from(std::int64_t position) const;
  /// The position once the step at `position` is taken.
  std::int64_t after(std::int64_t position) const;
  /// The position of this worker's first step from `position` on. If the worker has no such step,
  /// `steps_from` gives 0 for the result.
  std::int64_t own_step_from(std::int64_t position) const;
  /// The worker's next step, which may be in the next epoch.
  Cursor following(Cursor cursor) const;

  /// The position of this rank's first row. Rows past the last item are filler.
  std::int64_t first_row(std::int64_t position) const;
  std::size_t rows(std::int64_t position) const;

 private:
  Source source_;
  LoaderOptions options_;
  Shard shard_, worker_;
  std::int64_t stride_ = 0;
};

}  // namespace headrace::pipeline
