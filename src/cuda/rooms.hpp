#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "cuda/device.hpp"

namespace headrace::cuda {

/// Memory that only the calling thread's stream uses, and so can be reused without a wait for the
/// whole GPU.
class Rooms {
 public:
  explicit Rooms(Device& device) : device_(device) {}
  /// After an error, kernels may still be running.
  ~Rooms() {
    for (const Pool::Block& block : blocks_) device_.pool().give_back(block);
  }
  Rooms(const Rooms&) = delete;
  Rooms& operator=(const Rooms&) = delete;

  /// Uninitialised.
  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(blocks_.emplace_back(device_.pool().take(count * sizeof(T))).memory);
  }

  /// Waits for the stream, and frees all that was taken.
  void vacate() {
    device_.driver().wait();
    for (const Pool::Block& block : std::exchange(blocks_, {})) device_.pool().recycle(block);
  }

 private:
  Device& device_;
  std::vector<Pool::Block> blocks_;
};

}  // namespace headrace::cuda
