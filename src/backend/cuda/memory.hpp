#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "base/gpu.hpp"

namespace headrace::cuda {

/// Hands out a GPU's memory, and frees each block in the order of the streams that may use it.
///
/// When a framework lets go of an array, its kernels may still be reading the array. If it named
/// their streams, the block is freed behind an event on each, and nobody waits. Blocks whose users
/// are not known pile up until one wait for the whole GPU is worth it.
class Memory {
 public:
  explicit Memory(Driver& driver) : driver_(driver) {}

  /// For the calling thread's stream alone, which must be idle when the block is released. Throws
  /// GpuError if there is not that much.
  void* take(std::size_t bytes);

  // As in Gpu.
  std::shared_ptr<void> allocate(std::size_t bytes);
  void lend(const std::shared_ptr<void>& memory, Gpu::Streams streams);
  void wait_for_users(const std::shared_ptr<void>& memory);
  /// Another library's memory, once the calling thread's stream has reached the end of its writing.
  std::shared_ptr<void> adopt(std::shared_ptr<void> foreign);

 private:
  struct Block {
    void* address = nullptr;
    std::size_t bytes = 0;
    std::vector<std::uintptr_t> streams{};
    bool has_unknown_users = false;
  };

  /// The deleter of the shared pointers, which keeps their block's users.
  struct Owner {
    void operator()(void* /*address*/) noexcept;

    Memory* memory;
    /// Of the process that made it.
    unsigned generation;
    Block block;
    std::shared_ptr<void> foreign{};
  };

  void release(Block block) noexcept;
  /// Frees the blocks that could not be freed at once, as far as they now can be.
  void free_waiting(bool is_urgent);

  Driver& driver_;
  /// Guards the users of all blocks too.
  std::mutex mutex_;
  std::vector<Block> waiting_;
};

}  // namespace headrace::cuda
