#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include "backend/cuda/driver.hpp"

namespace headrace::cuda {

/// Keeps a GPU's memory for reuse, since allocating and freeing it are slow.
///
/// When a framework frees an array, its own kernels may still be reading the array, on streams that
/// we do not know. So a block that comes back is reused only after a wait for the whole GPU. One
/// wait clears many blocks, and falls on a thread that samples.
class Pool {
 public:
  struct Block {
    void* memory;
    std::size_t bytes;
  };

  /// Unless it `keeps`, every block is new and of the very size asked for, as memory checkers need.
  explicit Pool(Driver& driver, bool keeps = true) : driver_(driver), keeps_(keeps) {}
  ~Pool();

  /// Throws GpuError if there is not that much.
  Block take(std::size_t bytes);
  void give_back(Block block);
  /// For a block that no work can still be using.
  void recycle(Block block);

  bool keeps() const { return keeps_; }

 private:
  /// Blocks by size.
  struct Shelf {
    void add(Block block);

    std::multimap<std::size_t, void*> blocks;
    std::size_t bytes = 0;
  };

  void* take_idle(std::size_t bytes);
  bool is_worth_waiting();
  void reclaim();
  void shelve(Block block, Shelf& shelf);
  void release_all();
  Shelf emptied(Shelf& shelf);

  Driver& driver_;
  bool keeps_;
  std::mutex mutex_;
  Shelf idle_;
  /// Blocks that a framework's kernels may still be using.
  Shelf returned_;
};

}  // namespace headrace::cuda
