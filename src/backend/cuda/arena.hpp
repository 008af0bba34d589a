#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "backend/cuda/device.hpp"

namespace headrace::cuda {

/// A GPU's memory that only the calling thread's stream uses.
class Arena {
 public:
  explicit Arena(Device& device) : device_(device) {}
  /// After an error kernels may still be running. If the wait fails too, CUDA has failed for good.
  ~Arena() {
    try {
      if (!blocks_.empty()) reset();
    } catch (const GpuError&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Uninitialised.
  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(blocks_.emplace_back(device_.memory().take(count * sizeof(T))));
  }

  /// Waits for the stream, and frees all that was taken.
  void reset() {
    device_.driver().wait();
    for (void* const block : std::exchange(blocks_, {})) device_.driver().release(block, {});
  }

 private:
  Device& device_;
  std::vector<void*> blocks_;
};

}  // namespace headrace::cuda
