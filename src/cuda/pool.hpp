#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include "cuda/driver.hpp"

namespace headrace::cuda {

/// Keeps a GPU's memory for reuse, since allocating and freeing it are slow.
///
/// When a framework lets go of an array, its kernels may not yet have read it, and on streams that
/// nobody told us of. So a block that comes back is reused only after a wait for the whole GPU. One
/// wait clears many blocks, and falls on a thread that samples.
class Pool {
 public:
  struct Block {
    void* memory;
    std::size_t bytes;
  };

  explicit Pool(Driver& driver) : driver_(driver) {}
  ~Pool();

  /// Throws GpuError if there is not that much.
  Block take(std::size_t bytes);
  void give_back(Block block);

 private:
  /// Blocks by size.
  struct Shelf {
    std::multimap<std::size_t, void*> blocks;
    std::size_t bytes = 0;
  };

  void* take_idle(std::size_t bytes);
  bool is_worth_waiting();
  void reclaim();
  void release(const Shelf& shelf);
  Shelf emptied(Shelf& shelf);

  Driver& driver_;
  std::mutex mutex_;
  Shelf idle_;
  /// They may still be in use.
  Shelf returned_;
};

}  // namespace headrace::cuda
