#include "backend/cuda/pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "headrace/backend.hpp"

namespace headrace::cuda {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t bytes_worth_a_wait = 256 * mebibyte;
constexpr std::size_t blocks_worth_a_wait = 256;
constexpr std::size_t most_kept_bytes = 1536 * mebibyte;

/// One of eight sizes to each doubling, so that calls of about the same size share blocks.
std::size_t block_size_for(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return std::max(step, (bytes + step - 1) / step * step);
}

}  // namespace

void Pool::Shelf::add(Block block) {
  blocks.emplace(block.bytes, block.memory);
  bytes += block.bytes;
}

Pool::~Pool() { release_all(); }

Pool::Block Pool::take(std::size_t bytes) {
  const std::size_t size = keeps_ ? block_size_for(bytes) : std::max<std::size_t>(bytes, 1);
  void* memory = take_idle(size);
  if (memory == nullptr && is_worth_waiting()) {
    reclaim();
    memory = take_idle(size);
  }
  if (memory == nullptr) memory = driver_.allocate(size);
  if (memory == nullptr) {
    release_all();
    memory = driver_.allocate(size);
  }
  if (memory == nullptr) {
    fail<GpuError>(
        "the GPU is out of memory: {:.1f} MiB more were needed; ask for fewer points at a time, or "
        "free what other libraries have cached",
        static_cast<double>(size) / mebibyte);
  }
  return {memory, size};
}

void Pool::give_back(Block block) { shelve(block, returned_); }

void Pool::recycle(Block block) { shelve(block, idle_); }

/// Idle blocks are freed to make room for `block`, the largest first, since their sizes may no
/// longer be asked for.
void Pool::shelve(Block block, Shelf& shelf) {
  std::vector<void*> unwanted;
  {
    const std::lock_guard lock(mutex_);
    if (!keeps_ || returned_.bytes + block.bytes > most_kept_bytes) {
      unwanted.push_back(block.memory);
    } else {
      while (idle_.bytes + returned_.bytes + block.bytes > most_kept_bytes) {
        const auto largest = idle_.blocks.extract(std::prev(idle_.blocks.end()));
        idle_.bytes -= largest.key();
        unwanted.push_back(largest.mapped());
      }
      shelf.add(block);
    }
  }
  for (void* memory : unwanted) driver_.release(memory);
}

void* Pool::take_idle(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto found = idle_.blocks.extract(bytes);
  if (found.empty()) return nullptr;
  idle_.bytes -= bytes;
  return found.mapped();
}

bool Pool::is_worth_waiting() {
  const std::lock_guard lock(mutex_);
  return returned_.bytes >= bytes_worth_a_wait || returned_.blocks.size() >= blocks_worth_a_wait;
}

void Pool::reclaim() {
  // Blocks that come back during the wait are not cleared by it.
  const Shelf cleared = emptied(returned_);
  try {
    driver_.wait_for_all();
  } catch (const GpuError&) {
    for (const auto& [bytes, memory] : cleared.blocks) give_back({memory, bytes});
    throw;
  }
  for (const auto& [bytes, memory] : cleared.blocks) recycle({memory, bytes});
}

void Pool::release_all() {
  for (Shelf* shelf : {&idle_, &returned_}) {
    for (const auto& entry : emptied(*shelf).blocks) driver_.release(entry.second);
  }
}

Pool::Shelf Pool::emptied(Shelf& shelf) {
  const std::lock_guard lock(mutex_);
  return std::exchange(shelf, {});
}

}  // namespace headrace::cuda
