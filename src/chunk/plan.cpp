#include <algorithm>

#include "base/fail.hpp"
#include "chunk/rows.hpp"
#include "headrace/chunking.hpp"

namespace headrace {
namespace {

constexpr std::int64_t default_max_chunk_size = 65'536;

void check(const ChunkOptions& options) {
  for (const auto& [name, value] : {std::pair{"chunk_size", options.chunk_size},
                                    std::pair{"max_chunk_size", options.max_chunk_size},
                                    std::pair{"memory_budget", options.memory_budget}}) {
    if (value && *value < 1) fail("{} is {}; it must be at least 1", name, *value);
  }
  if (options.chunk_size && (options.max_chunk_size || options.memory_budget)) {
    fail("max_chunk_size and memory_budget are for an automatic chunk_size, not one of {}",
         *options.chunk_size);
  }
}

}  // namespace

ChunkPlan::ChunkPlan(const Array::Extents& dims, const ChunkOptions& options)
    : rows_(chunk::count_rows(dims)),
      adaptive_(!options.chunk_size),
      ceiling_(options.max_chunk_size.value_or(default_max_chunk_size)),
      budget_(options.memory_budget) {
  check(options);
  size_ = options.chunk_size.value_or(budget_ ? 1 : ceiling_);
}

std::optional<IndexRange> ChunkPlan::chunk() const {
  if (finished_) return std::nullopt;
  return IndexRange{start_, start_ + std::min(size_, rows_ - start_)};
}

void ChunkPlan::advance(std::int64_t bytes_used) {
  const IndexRange done = chunk().value();
  // The first chunk may fill caches, so its memory use says little about later chunks.
  if (measuring() && done.start > 0) fit_to_budget(done.size(), bytes_used);
  start_ = done.stop;
  finished_ = start_ == rows_;
}

bool ChunkPlan::shrink() {
  const std::int64_t failed = chunk().value().size();
  if (!adaptive_ || failed <= 1) return false;
  size_ = ceiling_ = failed / 2;
  return true;
}

void ChunkPlan::fit_to_budget(std::int64_t rows, std::int64_t bytes_used) {
  if (bytes_used > *budget_) {
    if (rows == 1) {
      fail("a single row needs {} bytes; raise memory_budget, which is {}", bytes_used, *budget_);
    }
    ceiling_ = rows - 1;
  }
  // Fixed costs are charged to the rows, so the estimate is conservative unless the cost of a row
  // grows with the chunk. In case it does, the size at most doubles.
  const double room =
      static_cast<double>(*budget_) / std::max(1.0, static_cast<double>(bytes_used));
  const double fitting = static_cast<double>(rows) * std::min(room, 2.0);
  size_ = std::clamp<std::int64_t>(static_cast<std::int64_t>(fitting), 1, ceiling_);
  if (size_ == rows) budget_.reset();
}

}  // namespace headrace
