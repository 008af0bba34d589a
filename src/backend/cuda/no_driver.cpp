#include "backend/cuda/driver.hpp"
#include "base/fail.hpp"
#include "headrace/backend.hpp"

namespace headrace::cuda {
namespace {

[[noreturn]] void fail_not_built() {
  fail<GpuError>(
      "this headrace was built without CUDA; build it again with nvcc on the PATH, or use the "
      "backend 'cpu'");
}

}  // namespace

int current_gpu() { fail_not_built(); }

std::unique_ptr<Driver> gpu_driver(int /*number*/) { fail_not_built(); }

}  // namespace headrace::cuda
