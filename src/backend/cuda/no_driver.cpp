#include "backend/cuda/driver.hpp"
#include "headrace/backend.hpp"

namespace headrace::cuda {
namespace {

[[noreturn]] void fail_not_built() {
  throw GpuError(
      "this headrace was built without CUDA"
#ifdef HEADRACE_FAILED_NVCC
      ", which nvcc " HEADRACE_FAILED_NVCC
      " could not compile with that C++ compiler"
#endif
      "; install a wheel, build it again with -DHEADRACE_CUDA=REQUIRED, or use the backend 'cpu'");
}

}  // namespace

int current_gpu() { fail_not_built(); }

std::unique_ptr<Driver> gpu_driver(int /*number*/) { fail_not_built(); }

}  // namespace headrace::cuda
