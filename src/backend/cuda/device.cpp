#include "backend/cuda/device.hpp"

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

}  // namespace

Device::Device(std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)),
      pool_(*driver_, !is_set("HEADRACE_CUDA_NO_POOL")),
      generation_(fork_generation()) {}

Driver& Device::driver() const {
  refuse_forked(generation_);
  return *driver_;
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) {
  refuse_forked(generation_);
  const Pool::Block block = pool_.take(bytes);
  return {block.memory, [this, block](void*) {
            if (generation_ == fork_generation()) pool_.give_back(block);
          }};
}

void Device::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) driver().copy(to, from, bytes);
}

Device& device_for(Backend backend) {
  if (const unsigned generation = starting_generation) refuse_forked(generation);
  const bool on_host = is_set("HEADRACE_CUDA_ON_HOST");
  const int number = backend.gpu >= 0 || on_host ? backend.gpu : current_gpu();
  if (number >= most_gpus) fail<GpuError>("there is no CUDA GPU {}", number);

  // Never destroyed, for arrays may outlive any static object.
  static const auto* const devices = new std::array<Lazy<std::unique_ptr<Device>>, most_gpus + 1>;
  Device& device = *(*devices)[on_host ? most_gpus : number].get(
      [&] { return std::make_unique<Device>(on_host ? host_driver() : gpu_driver(number)); });
  starting_generation = fork_generation();
  return device;
}

}  // namespace headrace::cuda
