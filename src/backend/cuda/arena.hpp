#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "backend/cuda/device.hpp"

namespace headrace::cuda {

/// A GPU's memory that only the calling thread's stream uses, and so can be reused without a wait
/// for the whole GPU.
class Arena {
 public:
  explicit Arena(Device& device) : device_(device) {}
  /// After an error kernels may still be running, so the blocks are not reused at once.
  ~Arena() {
    for (const Pool::Block& block : blocks_) device_.pool().give_back(block);
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Uninitialised.
  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(blocks_.emplace_back(device_.pool().take(count * sizeof(T))).memory);
  }

  /// Waits for the stream, and frees all that was taken.
  void reset() {
    device_.driver().wait();
    for (const Pool::Block& block : std::exchange(blocks_, {})) device_.pool().recycle(block);
  }

 private:
  Device& device_;
  std::vector<Pool::Block> blocks_;
};

}  // namespace headrace::cuda
