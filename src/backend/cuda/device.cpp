#include "backend/cuda/device.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/fail.hpp"
#include "base/lazy.hpp"

namespace headrace::cuda {
namespace {

constexpr int most_gpus = 256;

/// The fork generation of the process that started CUDA, or 0 if none has.
std::atomic<unsigned> starting_generation{0};

bool is_set(const char* variable) {
  const char* const setting = std::getenv(variable);
  return setting != nullptr && std::string_view(setting) == "1";
}

void refuse_forked(unsigned generation) {
  if (generation == fork_generation()) return;
  fail<GpuError>(
      "CUDA was inherited through fork, and does not work in the child; start this process with "
      "'spawn', or fork before the first use of the GPU");
}

int current_gpu_if_any() {
  try {
    return starting_generation == fork_generation() ? current_gpu() : -1;
  } catch (const GpuError&) {
    return -1;
  }
}

}  // namespace

Device::Device(std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)),
      memory_(*driver_),
      shares_blocks_(!is_set("HEADRACE_CUDA_NO_POOL")),
      generation_(fork_generation()) {}

Driver& Device::driver() const {
  refuse_forked(generation_);
  return *driver_;
}

Memory& Device::memory() {
  refuse_forked(generation_);
  return memory_;
}

void Device::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) driver().copy(to, from, bytes);
}

Device& device_for(Backend backend) {
  if (const unsigned generation = starting_generation) refuse_forked(generation);
  const bool on_host = is_set("HEADRACE_CUDA_ON_HOST");
  int number = backend.gpu >= 0 ? backend.gpu : GpuScope::current();
  if (number < 0) number = on_host ? 0 : std::max(current_gpu(), 0);
  if (number >= most_gpus) fail<GpuError>("there is no CUDA GPU {}", number);

  // Never destroyed, for arrays may outlive any static object.
  static const auto* const devices = new std::array<Lazy<std::unique_ptr<Device>>, 2 * most_gpus>;
  Device& device = *(*devices)[on_host ? most_gpus + number : number].get(
      [&] { return std::make_unique<Device>(on_host ? host_driver() : gpu_driver(number)); });
  starting_generation = fork_generation();
  if (!on_host) GpuScope::ask_with(current_gpu_if_any);
  return device;
}

}  // namespace headrace::cuda
