#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "backend/cuda/launch.hpp"

namespace headrace::cuda {

/// All that the back end asks of one GPU. Each calling thread has a stream of its own, on which its
/// work runs in order. Members throw GpuError, unless they say otherwise.
class Driver {
 public:
  struct Capacity {
    /// How many threads run at once.
    std::uint32_t threads;
    /// How many tasks to give one launch at most, which bounds its time and memory.
    std::uint32_t tasks;
  };

  /// Pairs to sort, and room for the result.
  struct Pairs {
    const std::uint64_t* keys;
    const std::uint32_t* values;
    std::uint64_t* sorted_keys;
    std::uint32_t* sorted_values;
    std::uint32_t count;
    int key_bits;
  };

  /// Memory for an algorithm's own use. While `data` is null, the algorithm only sets `bytes`.
  struct Scratch {
    void* data = nullptr;
    std::size_t bytes = 0;
  };

  virtual ~Driver() = default;

  /// As Gpu::number.
  virtual int number() const = 0;
  virtual Capacity capacity() const = 0;

  /// The calling thread's stream, as CUDA and DLPack know it.
  virtual std::uintptr_t stream() = 0;

  /// In the order of that stream. Null if the GPU has not that much memory left.
  virtual void* allocate(std::size_t bytes) = 0;
  /// Frees the memory once other libraries' streams `users` have done the work that they have now.
  /// It does not wait. False, with nothing done, while one of them is capturing a graph.
  virtual bool release(void* memory, std::span<const std::uintptr_t> users) noexcept = 0;
  /// Waits until all that was released is free, and gives what is kept for reuse back to CUDA.
  virtual void trim() = 0;
  /// Either side may be on the host. It waits for the stream, and for the copy.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  virtual void launch(const Launch& launch) = 0;
  /// Replaces each value by the sum up to and with it.
  virtual void accumulate(std::uint32_t* values, std::uint32_t count, Scratch& scratch) = 0;
  /// Equal keys keep their order.
  virtual void sort(const Pairs& pairs, Scratch& scratch) = 0;

  /// Waits for the calling thread's stream.
  virtual void wait() = 0;
  /// Waits for the work that other libraries' streams have now.
  virtual void wait_for(std::span<const std::uintptr_t> streams) = 0;
  /// Waits for all work that this process has given the GPU so far, other libraries' too.
  virtual void wait_for_all() = 0;
  /// As Gpu::expose. A real GPU has nothing to do.
  virtual void expose(const void* /*address*/) {}
};

// These two are in gpu_driver.cu or, in a build without nvcc, in no_driver.cpp.

/// The number of the calling thread's current GPU, or -1 if it has none.
int current_gpu();
std::unique_ptr<Driver> gpu_driver(int number);

/// Runs every thread of every kernel on the host, so that all but CUDA itself can be tested without
/// a GPU.
std::unique_ptr<Driver> host_driver();

}  // namespace headrace::cuda
