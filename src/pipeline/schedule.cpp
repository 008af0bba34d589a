#include "pipeline/schedule.hpp"

#include <algorithm>
#include <limits>

#include "base/fail.hpp"

namespace headrace::pipeline {
namespace {

void require_within(const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) {
    fail("{} is {}; it must be from {} to {}", name, value, least, most);
  }
}

}  // namespace

Schedule::Schedule(Source source, LoaderOptions options, Shard shard, Shard worker)
    : source_(std::move(source)), options_(std::move(options)), shard_(shard), worker_(worker) {
  require_within("the rank", shard.rank, 0, shard.world_size - std::int64_t{1});
  require_within("the worker", worker.rank, 0, worker.world_size - std::int64_t{1});
  require_within("batch_size", options_.batch_size, 1, std::numeric_limits<int>::max());
  require_within("prefetch", options_.prefetch, 0, 65536);
  require_within("num_workers", options_.num_workers.value_or(0), 0, 4096);
  stride_ = options_.batch_size * shard_.world_size;
  if (source_.size() == 0) fail("the source has no items, so there is no batch to load");
  if (steps_from(0) == 0) {
    fail(
        "drop_last leaves no batch: a step takes {} items (batch_size {} times world_size {}), "
        "and the source has {}; lower batch_size, or repeat the source",
        stride_, options_.batch_size, shard_.world_size, source_.size());
  }
}

std::int64_t Schedule::steps_from(std::int64_t position) const {
  return (source_.size() - position + (options_.drop_last ? 0 : stride_ - 1)) / stride_;
}

std::int64_t Schedule::after(std::int64_t position) const {
  return std::min(position + stride_, source_.size());
}

std::int64_t Schedule::own_step_from(std::int64_t position) const {
  while (steps_from(position) > 0 && position / stride_ % worker_.world_size != worker_.rank) {
    position = after(position);
  }
  return position;
}

Cursor Schedule::following(Cursor cursor) const {
  const std::int64_t position = own_step_from(after(cursor.position));
  if (steps_from(position) > 0) return {cursor.epoch, position};
  const std::int64_t first = own_step_from(0);
  return {cursor.epoch + 1, steps_from(first) > 0 ? first : 0};
}

std::int64_t Schedule::first_row(std::int64_t position) const {
  return position + options_.batch_size * shard_.rank;
}

std::size_t Schedule::rows(std::int64_t position) const {
  if (!source_.impl().traits().ragged) return options_.batch_size;
  return std::clamp<std::int64_t>(source_.size() - first_row(position), 1, options_.batch_size);
}

}  // namespace headrace::pipeline
