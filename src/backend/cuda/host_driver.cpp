#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

#include "backend/cuda/driver.hpp"
#include "backend/cuda/threads/kernels.hpp"
#include "base/parallel.hpp"
#include "headrace/runtime.hpp"

namespace headrace::cuda {
namespace {

/// The two mistakes that a GPU punishes and plain memory would forgive are punished here too. The
/// device's pages are protected except while its work runs, so the host faults if it touches them.
/// And work waits in its stream until something waits for it, so a missing wait reads stale data.
class HostDriver final : public Driver {
 public:
  int number() const override { return -1; }
  /// Small, so that modest calls take several rounds and give threads several tasks.
  Capacity capacity() const override { return {1024, 1 << 15}; }

  /// DLPack's number for the default stream.
  std::uintptr_t stream() override { return 1; }

  void* allocate(std::size_t bytes) override {
    void* const memory = mmap(nullptr, bytes, readable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    // What is read before it is written is then NaN, or an index far out of range.
    std::memset(memory, 0xFF, bytes);
    ASAN_POISON_MEMORY_REGION(static_cast<char*>(memory) + bytes, -bytes % getpagesize());
    mprotect(memory, bytes, PROT_NONE);
    const std::lock_guard lock(mutex_);
    protected_[static_cast<char*>(memory)] = bytes;
    return memory;
  }

  /// Other libraries' work on the host has ended by the time they let go.
  bool release(void* memory, std::span<const std::uintptr_t> /*users*/) noexcept override {
    const std::lock_guard lock(mutex_);
    char* const start = static_cast<char*>(memory);
    const std::size_t bytes =
        (exposed_.contains(start) ? exposed_ : protected_).extract(start).mapped();
    ASAN_UNPOISON_MEMORY_REGION(start + bytes, -bytes % getpagesize());
    munmap(memory, bytes);
    return true;
  }
  void trim() override {}

  void copy(void* to, const void* from, std::size_t bytes) override {
    const std::lock_guard lock(mutex_);
    run_stream(std::this_thread::get_id());
    const auto protect = [&](int protection) {
      for (const auto block : {protected_block_at(from), protected_block_at(to)}) {
        if (block != protected_.end()) mprotect(block->first, block->second, protection);
      }
    };
    protect(readable);
    std::memcpy(to, from, bytes);
    protect(PROT_NONE);
  }

  void launch(const Launch& launch) override {
    enqueue([launch] {
      with_kernel(launch, [&]<class Task>(Task) {
        // Threads run backwards, since none may rely on an earlier one.
        parallel_ranges("sampling", launch.threads, 128, [&](std::size_t begin, std::size_t end) {
          for (std::size_t i = begin; i < end; ++i)
            run_thread<Task>(launch, launch.threads - 1 - i);
        });
      });
    });
  }

  void accumulate(std::uint32_t* values, std::uint32_t count, Scratch& scratch) override {
    if (scratch.data != nullptr) enqueue([=] { std::partial_sum(values, values + count, values); });
  }

  void sort(const Pairs& pairs, Scratch& scratch) override {
    if (scratch.data == nullptr) return;
    enqueue([pairs] {
      std::vector<std::uint32_t> order(pairs.count);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {},
                               [&](auto i) { return pairs.keys[i] << (64 - pairs.key_bits); });
      for (std::uint32_t i = 0; i < pairs.count; ++i) {
        pairs.sorted_keys[i] = pairs.keys[order[i]];
        pairs.sorted_values[i] = pairs.values[order[i]];
      }
    });
  }

  void wait() override {
    const std::lock_guard lock(mutex_);
    run_stream(std::this_thread::get_id());
  }

  void wait_for(std::span<const std::uintptr_t> /*streams*/) override { wait(); }

  void wait_for_all() override {
    const std::lock_guard lock(mutex_);
    while (!streams_.empty()) run_stream(streams_.begin()->first);
  }

  void expose(const void* address) override {
    const std::lock_guard lock(mutex_);
    const auto block = protected_block_at(address);
    if (block == protected_.end()) return;
    mprotect(block->first, block->second, readable);
    exposed_.insert(protected_.extract(block));
  }

 private:
  /// Each block's size, by its start.
  using Blocks = std::map<char*, std::size_t, std::less<>>;
  using Work = std::function<void()>;
  static constexpr int readable = PROT_READ | PROT_WRITE;

  void enqueue(Work work) {
    const std::lock_guard lock(mutex_);
    streams_[std::this_thread::get_id()].push_back(std::move(work));
  }

  /// Like a GPU's, the work cannot be cancelled, so no progress is reported from it.
  void run_stream(std::thread::id thread) {
    const auto stream = streams_.extract(thread);
    if (stream.empty()) return;
    const Watcher unwatched([](std::string_view, double) {});
    for (const auto& [start, bytes] : protected_) mprotect(start, bytes, readable);
    for (const Work& work : stream.mapped()) work();
    for (const auto& [start, bytes] : protected_) mprotect(start, bytes, PROT_NONE);
  }

  Blocks::iterator protected_block_at(const void* address) {
    auto block = protected_.upper_bound(static_cast<const char*>(address));
    if (block == protected_.begin()) return protected_.end();
    --block;
    return address < block->first + block->second ? block : protected_.end();
  }

  std::mutex mutex_;
  Blocks protected_, exposed_;
  std::map<std::thread::id, std::vector<Work>> streams_;
};

}  // namespace

std::unique_ptr<Driver> host_driver() { return std::make_unique<HostDriver>(); }

}  // namespace headrace::cuda
