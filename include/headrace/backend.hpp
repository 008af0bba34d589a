#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "headrace/array.hpp"

namespace headrace {

/// Where a call does its work, and leaves its results.
struct Backend {
  static constexpr Backend cuda(int gpu = -1) { return {true, gpu}; }

  bool is_cuda = false;
  /// CUDA's number for the GPU, or -1 for the calling thread's current one.
  int gpu = -1;
};

/// Reads "cpu", "cuda" or "cuda:N". Throws InvalidInput.
Backend parse_backend(std::string_view name);
/// "cpu" or "cuda", without the GPU's number.
std::string_view kind_of(Backend backend);

/// The CUDA back end cannot do what was asked, or a CUDA call failed. Python sees a RuntimeError.
class GpuError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws GpuError unless the back end can call a function as a criterion.
void require_callbacks(Backend backend);

/// An array whose elements are on the GPU of that number already. Any stream may be writing them,
/// so they are read after a wait for the whole GPU. Throws GpuError.
Array array_on_gpu(int gpu, DType dtype, Array::Extents shape, std::shared_ptr<void> data);

/// The CUDA stream on which the calling thread's calls run on that GPU. Throws GpuError.
std::uintptr_t own_stream(int gpu);
/// As array_on_gpu, where `own_stream(gpu)` has been made to wait for the elements' writer. Only
/// that stream is waited for.
Array ordered_array_on_gpu(int gpu, DType dtype, Array::Extents shape, std::shared_ptr<void> data);

}  // namespace headrace
