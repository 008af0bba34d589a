#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/memory.hpp"
#include "base/gpu.hpp"
#include "headrace/backend.hpp"

namespace headrace::cuda {

/// A GPU and its memory. It must outlive whatever it allocates.
class Device final : public Gpu {
 public:
  explicit Device(std::unique_ptr<Driver> driver);

  /// These two throw GpuError in a child of the process that opened it.
  Driver& driver() const;
  Memory& memory();
  /// Whether small arrays share blocks. If not, memory checkers can see each one's overruns.
  bool shares_blocks() const { return shares_blocks_; }

  int number() const override { return driver_->number(); }
  std::shared_ptr<void> allocate(std::size_t bytes) override { return memory().allocate(bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override;
  void lend(const std::shared_ptr<void>& block, Streams streams) override {
    memory().lend(block, streams);
  }
  void wait_for_users(const std::shared_ptr<void>& block) override {
    memory().wait_for_users(block);
  }
  void expose(const void* address) override { driver().expose(address); }

 private:
  std::unique_ptr<Driver> driver_;
  Memory memory_;
  bool shares_blocks_;
  unsigned generation_;
};

/// The GPU that `backend` names, or the host's stand-in if HEADRACE_CUDA_ON_HOST is 1.
/// Throws GpuError.
Device& device_for(Backend backend);

/// A flat view whose pointers are to a GPU's memory, and what keeps that memory.
template <class View>
struct DeviceCopy {
  View view;
  /// What a thread needs to run it.
  Workspace workspace;
  std::vector<std::shared_ptr<const void>> memory;
};

/// The tasks' jobs on the GPU. Their programs, plans and meshes are uploaded once, and stay there
/// for as long as their owners live.
std::shared_ptr<const DeviceCopy<const kernel::Job*>> upload_jobs(
    Device& device, std::span<const backend::Task> tasks);

/// As backend::run. All the tasks run in the same few launches, and must have one precision. It
/// returns once every column is written, so that any stream may read them.
bool run(Device& device, std::span<const backend::Task> tasks, std::uint64_t rows);

}  // namespace headrace::cuda
