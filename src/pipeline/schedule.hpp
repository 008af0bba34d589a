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

/// Cuts epochs into steps, and steps into this rank's slices.
class Schedule {
 public:
  /// Throws InvalidInput as Loader's constructor does.
  Schedule(Source source, LoaderOptions options);

  const Source& source() const { return source_; }
  const LoaderOptions& options() const { return options_; }

  std::int64_t steps_from(std::int64_t position) const;
  /// The position once the step at `position` is taken.
  std::int64_t after(std::int64_t position) const;
  /// The next step, which may be the first of the next epoch.
  Place following(Place place) const;

  /// The position of this rank's first row. Those past the last item are filler.
  std::int64_t first_row(std::int64_t position) const;
  std::size_t rows(std::int64_t position) const;

 private:
  Source source_;
  LoaderOptions options_;
  Shard shard_;
  std::int64_t stride_ = 0;
};

}  // namespace headrace::pipeline
