#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "headrace/array.hpp"

namespace headrace {

/// What arrays need of the GPU that holds their elements. It lives as long as the process.
class Gpu {
 public:
  /// Other libraries' streams, or nothing if they are not known.
  using Streams = std::optional<std::span<const std::uintptr_t>>;

  virtual ~Gpu() = default;

  /// The GPU's number, or -1 if the host stands in for it.
  virtual int number() const = 0;
  /// Uninitialised bytes, aligned to 256. Throws GpuError.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// Either side may be on the host. The copy has ended when this returns.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Notes that work on these streams may use the memory until its last owner lets go.
  virtual void lend(const std::shared_ptr<void>& memory, Streams streams) = 0;
  /// Waits for the work that may be writing to the memory.
  virtual void wait_for_users(const std::shared_ptr<void>& memory) = 0;
  /// Another library is about to use the block that holds this address.
  virtual void expose(const void* address) = 0;
};

/// CUDA's current GPU is one for each thread, and a new thread's is GPU 0. So a thread that works
/// for another takes that thread's in a GpuScope.
class GpuScope {
 public:
  /// -1 leaves the choice to CUDA.
  explicit GpuScope(int number);
  ~GpuScope();
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;

  /// The number of the GPU that "cuda" means on this thread, or -1 if the thread has none.
  static int current();
  /// The CUDA back end calls this, with a function that asks CUDA and does not throw.
  static void ask_with(int (*cuda_current)());

 private:
  int outer_;
};

/// Uninitialised elements on `gpu`, or on the host if it is null.
Array array_on(Gpu* gpu, DType dtype, Array::Extents shape);

/// The array itself if it is on `gpu`, or on the host if that is null, and else a copy there.
Array placed_on(Gpu* gpu, const Array& array);

/// Copies `from` to the elements of `to` from `first` on. The two are of one type, and each may be
/// anywhere.
void copy_elements(const Array& from, const Array& to, std::size_t first);

}  // namespace headrace
