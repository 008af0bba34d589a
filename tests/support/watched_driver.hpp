#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "backend/cuda/driver.hpp"

namespace headrace::test {

/// Another driver, with a limit on its memory and counts of what it was asked.
class WatchedDriver final : public cuda::Driver {
 public:
  explicit WatchedDriver(std::unique_ptr<Driver> inner = cuda::host_driver())
      : inner_(std::move(inner)) {}

  int number() const override { return inner_->number(); }
  Capacity capacity() const override { return {1024, most_tasks}; }

  void* allocate(std::size_t bytes) override {
    if (bytes_held + bytes > byte_limit) return nullptr;
    bytes_held += bytes;
    return sizes_.emplace(inner_->allocate(bytes), bytes).first->first;
  }
  bool release(void* memory, std::span<const std::uintptr_t> users) noexcept override {
    if (std::ranges::count(users, capturing) > 0) return false;
    freed_behind.assign(users.begin(), users.end());
    bytes_held -= sizes_.extract(memory).mapped();
    return inner_->release(memory, users);
  }
  void trim() override { inner_->trim(); }
  std::uintptr_t stream() override { return inner_->stream(); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    ++copies;
    inner_->copy(to, from, bytes);
  }

  void launch(const cuda::Launch& launch) override {
    ++launches;
    inner_->launch(launch);
  }
  void accumulate(std::uint32_t* values, std::uint32_t count, Scratch& scratch) override {
    inner_->accumulate(values, count, scratch);
  }
  void sort(const Pairs& pairs, Scratch& scratch) override { inner_->sort(pairs, scratch); }

  void expose(const void* address) override { inner_->expose(address); }
  void wait() override { inner_->wait(); }
  void wait_for(std::span<const std::uintptr_t> streams) override {
    waited_for.assign(streams.begin(), streams.end());
    inner_->wait_for(streams);
  }
  void wait_for_all() override {
    ++waits_for_all;
    inner_->wait_for_all();
  }

  std::uint32_t most_tasks = 1 << 22;
  std::size_t byte_limit = SIZE_MAX;
  std::size_t bytes_held = 0;
  int launches = 0, copies = 0, waits_for_all = 0;
  /// A stream that is capturing a graph.
  std::uintptr_t capturing = 0;
  /// The streams of the last such call.
  std::vector<std::uintptr_t> freed_behind, waited_for;

 private:
  std::unique_ptr<Driver> inner_;
  std::map<void*, std::size_t> sizes_;
};

}  // namespace headrace::test
