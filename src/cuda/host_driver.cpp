#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/parallel.hpp"
#include "cuda/driver.hpp"
#include "cuda/threads/kernels.hpp"

namespace headrace::cuda {
namespace {

class HostDriver final : public Driver {
 public:
  int number() const override { return -1; }
  /// Small, so that modest calls take several rounds and give threads several tasks.
  Capacity capacity() const override { return {1024, 1 << 15}; }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    if (posix_memalign(&memory, 256, bytes) != 0) return nullptr;
    // What is read before it is written is then NaN, or an index far out of range.
    return std::memset(memory, 0xFF, bytes);
  }
  void release(void* memory) noexcept override { std::free(memory); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const Launch& launch) override {
    with_kernel(launch, [&]<class Task>(Task) {
      // Backwards, since no thread may rely on an earlier one.
      parallel_ranges("sampling", launch.threads, 128, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) run_thread<Task>(launch, launch.threads - 1 - i);
      });
    });
  }

  void accumulate(std::uint32_t* values, std::uint32_t count, Scratch& scratch) override {
    if (scratch.data != nullptr) std::partial_sum(values, values + count, values);
  }

  void sort(const Pairs& pairs, Scratch& scratch) override {
    if (scratch.data == nullptr) return;
    std::vector<std::uint32_t> order(pairs.count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](auto i) { return pairs.keys[i] << (64 - pairs.key_bits); });
    for (std::uint32_t i = 0; i < pairs.count; ++i) {
      pairs.sorted_keys[i] = pairs.keys[order[i]];
      pairs.sorted_values[i] = pairs.values[order[i]];
    }
  }

  void wait() override {}
  void wait_for_all() override {}
};

}  // namespace

std::unique_ptr<Driver> host_driver() { return std::make_unique<HostDriver>(); }

}  // namespace headrace::cuda
