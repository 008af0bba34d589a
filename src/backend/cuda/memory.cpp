#include "backend/cuda/memory.hpp"

#include <algorithm>
#include <utility>

#include "base/brief_lock.hpp"
#include "base/fail.hpp"
#include "headrace/backend.hpp"

namespace headrace::cuda {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t bytes_worth_a_wait = 256 * mebibyte;
constexpr std::size_t blocks_worth_a_wait = 256;

}  // namespace

void* Memory::take(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  free_waiting(false);
  void* address = driver_.allocate(bytes);
  if (address == nullptr) {
    free_waiting(true);
    driver_.trim();
    address = driver_.allocate(bytes);
  }
  if (address == nullptr) {
    fail<GpuError>(
        "the GPU is out of memory: {:.1f} MiB more were needed; ask for fewer points at a time, or "
        "free what other libraries have cached",
        static_cast<double>(bytes) / mebibyte);
  }
  return address;
}

std::shared_ptr<void> Memory::allocate(std::size_t bytes) {
  void* const address = take(bytes);
  std::shared_ptr<void> memory(address, Owner{this, fork_generation(), {address, bytes}});
  driver_.wait();  // Other streams may use the block only once this one has allocated it.
  return memory;
}

std::shared_ptr<void> Memory::adopt(std::shared_ptr<void> foreign) {
  driver_.wait();
  void* const address = foreign.get();
  return {address, Owner{this, fork_generation(), {}, std::move(foreign)}};
}

void Memory::lend(const std::shared_ptr<void>& memory, Gpu::Streams streams) {
  auto* const owner = std::get_deleter<Owner>(memory);
  if (owner == nullptr) return;
  const std::lock_guard lock(mutex_);
  Block& block = owner->block;
  block.has_unknown_users = block.has_unknown_users || !streams;
  for (const std::uintptr_t stream : streams.value_or(std::span<const std::uintptr_t>())) {
    if (std::ranges::count(block.streams, stream) == 0) block.streams.push_back(stream);
  }
}

void Memory::wait_for_users(const std::shared_ptr<void>& memory) {
  const auto* const owner = std::get_deleter<Owner>(memory);
  std::unique_lock lock(mutex_);
  const Block block = owner != nullptr ? owner->block : Block{.has_unknown_users = true};
  lock.unlock();
  if (block.has_unknown_users) return driver_.wait_for_all();
  if (!block.streams.empty()) driver_.wait_for(block.streams);
}

void Memory::Owner::operator()(void* /*address*/) noexcept {
  foreign.reset();
  if (block.address != nullptr && generation == fork_generation())
    memory->release(std::move(block));
}

void Memory::release(Block block) noexcept {
  if (!block.has_unknown_users && driver_.release(block.address, block.streams)) return;
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(block));
}

void Memory::free_waiting(bool is_urgent) {
  std::unique_lock lock(mutex_);
  std::size_t bytes = 0;
  std::size_t count = 0;
  for (const Block& block : waiting_) {
    bytes += block.has_unknown_users ? block.bytes : 0;
    count += block.has_unknown_users ? 1 : 0;
  }
  const bool waits =
      count > 0 && (is_urgent || bytes >= bytes_worth_a_wait || count >= blocks_worth_a_wait);
  if (!waits && count == waiting_.size()) return;
  // Blocks that come back during the wait are not cleared by it.
  std::vector<Block> blocks = std::exchange(waiting_, {});
  lock.unlock();
  if (waits) driver_.wait_for_all();
  for (Block& block : blocks) release(waits ? Block{block.address, block.bytes} : std::move(block));
}

}  // namespace headrace::cuda
