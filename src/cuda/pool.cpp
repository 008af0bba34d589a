#include "cuda/pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/fail.hpp"
#include "headrace/backend.hpp"

namespace headrace::cuda {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t bytes_worth_a_wait = 128 * mebibyte;
constexpr std::size_t blocks_worth_a_wait = 256;
constexpr std::size_t most_kept_bytes = 512 * mebibyte;

/// One of eight sizes to each doubling, so that calls of about the same size share blocks.
std::size_t block_size_for(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return std::max(step, (bytes + step - 1) / step * step);
}

}  // namespace

Pool::~Pool() {
  release(idle_);
  release(returned_);
}

Pool::Block Pool::take(std::size_t bytes) {
  const std::size_t size = block_size_for(bytes);
  void* memory = take_idle(size);
  if (memory == nullptr && is_worth_waiting()) {
    reclaim();
    memory = take_idle(size);
  }
  if (memory == nullptr) memory = driver_.allocate(size);
  if (memory == nullptr) {
    release(emptied(idle_));
    release(emptied(returned_));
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

void Pool::give_back(Block block) {
  if (const std::lock_guard lock(mutex_); returned_.bytes + block.bytes <= most_kept_bytes) {
    returned_.blocks.emplace(block.bytes, block.memory);
    returned_.bytes += block.bytes;
    return;
  }
  driver_.release(block.memory);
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
  Shelf cleared = emptied(returned_);
  driver_.wait_for_all();
  Shelf unwanted;
  {
    const std::lock_guard lock(mutex_);
    if (idle_.bytes + cleared.bytes > most_kept_bytes) std::swap(unwanted, idle_);
    idle_.blocks.merge(cleared.blocks);
    idle_.bytes += cleared.bytes;
  }
  release(unwanted);
}

void Pool::release(const Shelf& shelf) {
  for (const auto& entry : shelf.blocks) driver_.release(entry.second);
}

Pool::Shelf Pool::emptied(Shelf& shelf) {
  const std::lock_guard lock(mutex_);
  return std::exchange(shelf, {});
}

}  // namespace headrace::cuda
