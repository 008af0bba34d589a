#pragma once

#include <cstddef>
#include <cstdint>

#include "headrace/loader.hpp"

namespace headrace::pipeline {

/// Where a step starts. It counts the items of all ranks, so it holds for any batch or world size.
struct Place {
  std::int64_t epoch = 0;
  std::int64_t position = 0;

  friend bool operator==(const Place&, const Place&) = default;
};

/// Cuts epochs into steps, and steps into this rank's slices. It is immutable.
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
  /// The first step from `position` on that falls to this worker. No step is left there if the
  /// worker has none.
  std::int64_t own_step_from(std::int64_t position) const;
  /// The worker's next step, which may be in the next epoch.
  Place following(Place place) const;

  /// The position of this rank's first row. Those past the last item are filler.
  std::int64_t first_row(std::int64_t position) const;
  std::size_t rows(std::int64_t position) const;

 private:
  Source source_;
  LoaderOptions options_;
  Shard shard_, worker_;
  std::int64_t stride_ = 0;
};

}  // namespace headrace::pipeline
