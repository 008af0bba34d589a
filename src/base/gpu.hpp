#pragma once

#include <cstddef>
#include <memory>

#include "headrace/array.hpp"

namespace headrace {

/// What arrays need of the GPU that holds their elements. It lives as long as the process.
class Gpu {
 public:
  virtual ~Gpu() = default;

  /// The GPU's number, or -1 if the host stands in for it.
  virtual int number() const = 0;
  /// Uninitialised bytes, aligned to 256. Throws GpuError.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// Either side may be on the host. The copy has ended when this returns.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Waits for all work that this process has given the GPU, which may be writing to an array.
  virtual void wait_for_all() = 0;
  /// Another library is about to use the block that holds this address.
  virtual void expose(const void* address) = 0;
};

/// Uninitialised elements on `gpu`, or on the host if it is null.
Array array_on(Gpu* gpu, DType dtype, Array::Extents shape);

/// Copies `from` to the elements of `to` from `first` on. The two are of one type, and each may be
/// anywhere.
void copy_elements(const Array& from, const Array& to, std::size_t first);

}  // namespace headrace
