#include "base/memory.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <new>

#include <sys/mman.h>

#include "base/brief_lock.hpp"
#include "base/fail.hpp"
#include "base/process.hpp"

namespace headrace {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t huge_page = 2048 * kib;
constexpr std::size_t smallest_mapped = 64 * kib;
constexpr std::size_t largest_cached = 16 * kib * kib;
constexpr std::size_t most_bytes_cached = 96 * kib * kib;
constexpr std::align_val_t alignment{64};

#ifdef __SANITIZE_ADDRESS__
constexpr bool map_large_blocks = false;  // The sanitizer watches only the ordinary heap.
#else
constexpr bool map_large_blocks = true;
#endif

struct Block {
  void* address = nullptr;
  std::size_t bytes = 0;
};

Block map_block(std::size_t bytes) {
  const std::size_t slack = bytes >= huge_page ? huge_page : 0;
  void* mapped =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (slack == 0) return {mapped, bytes};

  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
  char* start = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(start + bytes, slack - lead);
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return {start, bytes};
}

/// A cache of freed blocks, oldest first. It has no destructor: arrays may be freed during exit.
class BlockCache {
 public:
  Block take(std::size_t bytes) {
    const auto lock = brief_lock(this);
    for (std::size_t i = count_; i-- > 0;) {
      if (blocks_[i].bytes == bytes) return remove(i);
    }
    return {};
  }

  void give(Block block) {
    while (block.bytes <= largest_cached) {
      auto lock = brief_lock(this);
      if (count_ < blocks_.size() && bytes_ + block.bytes <= most_bytes_cached) {
        blocks_[count_++] = block;
        bytes_ += block.bytes;
        return;
      }
      const Block oldest = remove(0);
      lock.unlock();
      munmap(oldest.address, oldest.bytes);
    }
    munmap(block.address, block.bytes);
  }

 private:
  Block remove(std::size_t i) {
    const Block block = blocks_[i];
    std::copy(blocks_.begin() + i + 1, blocks_.begin() + count_--, blocks_.begin() + i);
    bytes_ -= block.bytes;
    return block;
  }

  std::array<Block, 256> blocks_{};
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

constinit BlockCache block_cache;

/// Rounds up by at most an eighth, so that a freed block can be reused for a similar size.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::clamp(std::bit_floor(bytes) / 8, smallest_mapped, huge_page);
  return (bytes + step - 1) / step * step;
}

}  // namespace

void require_room(double bytes) {
  constexpr double gibibyte = 1 << 30;
  if (bytes < gibibyte / 16) return;  // Asking takes longer than making a small result.
  const double room = Process::self().memory_left() + most_bytes_cached;
  if (bytes <= room) return;
  fail<TooLarge>(
      "out of memory; ask for fewer points at a time, since the result would take {:.1f} GiB and "
      "only {:.1f} GiB is left",
      bytes / gibibyte, room / gibibyte);
}

std::shared_ptr<void> allocate(std::size_t bytes) {
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
  if (bytes < smallest_mapped || !map_large_blocks) {
    return {::operator new(bytes, alignment), [](void* p) { ::operator delete(p, alignment); }};
  }
  Block block = block_cache.take(size_class(bytes));
  if (block.address == nullptr) block = map_block(size_class(bytes));
  return {block.address, [block](void*) { block_cache.give(block); }};
}

}  // namespace headrace
