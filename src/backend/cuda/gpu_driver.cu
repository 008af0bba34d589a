// The only file that calls CUDA.

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <unistd.h>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/threads/kernels.hpp"
#include "headrace/backend.hpp"

namespace headrace::cuda {
namespace {

constexpr unsigned block_threads = 128;

/// Six blocks to a multiprocessor leave 80 registers a thread, which that kernel does not outgrow.
/// The general kernels would take 250. Held to 128 they spill, but most jobs gain more from having
/// twice the threads.
template <class Task>
constexpr int least_blocks = std::is_same_v<Task, Distance> ? 6 : 4;

template <class Task>
__global__ void __launch_bounds__(block_threads, least_blocks<Task>)
    run_kernel(const __grid_constant__ Launch launch) {
  const std::uint32_t thread = blockIdx.x * block_threads + threadIdx.x;
  if (thread < launch.threads) run_thread<Task>(launch, thread);
}

std::string explanation_of(cudaError_t status) {
  switch (status) {
    case cudaErrorNoDevice:
      return "there is no CUDA GPU; check CUDA_VISIBLE_DEVICES, or use the backend 'cpu'";
    case cudaErrorStubLibrary:
    case cudaErrorInsufficientDriver:
      return "there is no CUDA GPU with a driver for CUDA " +
             std::to_string(CUDART_VERSION / 1000) +
             "; install or update NVIDIA's driver, or use the backend 'cpu'";
    case cudaErrorInitializationError:
      return "CUDA cannot start, as when it was inherited through fork; start this process with "
             "'spawn'";
    case cudaErrorMemoryAllocation:
      return "the GPU is out of memory";
    case cudaErrorNoKernelImageForDevice:
      return "this headrace has no code for the GPU, which needs compute capability 7.5 or later, "
             "and a place in HEADRACE_CUDA_ARCHITECTURES if the build set that";
    default:
      return cudaGetErrorString(status);
  }
}

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, or the next launch would be blamed for it.
  throw GpuError(explanation_of(status) + " (" + cudaGetErrorName(status) + " from " + call + ")");
}

/// The calling thread's context, by the driver's own calls. Linking to the driver would keep the
/// library from loading where there is none.
class Context {
 public:
  static void* current() {
    void* context = nullptr;
    check_driver(call<void**>("cuCtxGetCurrent")(&context), "cuCtxGetCurrent");
    return context;
  }
  static void make_current(void* context) {
    check_driver(call<void*>("cuCtxSetCurrent")(context), "cuCtxSetCurrent");
  }

 private:
  template <class Argument>
  using Call = int (*)(Argument);

  template <class Argument>
  static Call<Argument> call(const char* name) {
    static void* const found = [name] {
      void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
      return driver == nullptr ? nullptr : dlsym(driver, name);
    }();
    if (found == nullptr) throw GpuError(explanation_of(cudaErrorInsufficientDriver));
    return reinterpret_cast<Call<Argument>>(found);
  }

  static void check_driver(int status, const std::string& call) {
    if (status != 0) throw GpuError(call + " failed with CUDA's error " + std::to_string(status));
  }
};

/// Calls `work` with the GPU current.
///
/// Then the thread's context is put back. Putting its device back would start a context on GPU 0
/// for a thread that had none, in every rank.
///
/// While any thread captures a graph, CUDA by default forbids the others to wait or to allocate.
/// Our streams take no part in a capture, so the thread is let off for the time of the work.
template <class Work>
void on_gpu(int number, const Work& work) {
  void* const before = Context::current();
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  bool is_relaxed = false;
  const auto restore = [&] {
    if (is_relaxed) cudaThreadExchangeStreamCaptureMode(&mode);
    Context::make_current(before);
  };
  try {
    check(cudaSetDevice(number), "cudaSetDevice");
    check(cudaThreadExchangeStreamCaptureMode(&mode), "cudaThreadExchangeStreamCaptureMode");
    is_relaxed = true;
    work();
  } catch (...) {
    restore();
    throw;
  }
  restore();
}

/// For work that frees something. It fails only when CUDA is shutting down, or has failed for good
/// and will say so at the next call.
template <class Work>
void clean_up_on_gpu(int number, const Work& work) noexcept {
  try {
    on_gpu(number, work);
  } catch (const GpuError&) {
  }
}

/// It does not wait for the default stream, on which models train.
cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return stream;
}

/// Makes `stream` wait for the work that `others` have now. False if one of those is capturing a
/// graph, which an event would draw `stream` into.
bool order_after(cudaStream_t stream, std::span<const std::uintptr_t> others) {
  for (const std::uintptr_t number : others) {
    // DLPack's 1 is CUDA's handle for the default stream too.
    const auto other = reinterpret_cast<cudaStream_t>(number);
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t asked = cudaStreamIsCapturing(other, &capture);
    if (asked == cudaErrorStreamCaptureImplicit || capture != cudaStreamCaptureStatusNone) {
      cudaGetLastError();
      return false;
    }
    check(asked, "cudaStreamIsCapturing");
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
    cudaError_t status = cudaEventRecord(event, other);
    if (status == cudaSuccess) status = cudaStreamWaitEvent(stream, event);
    cudaEventDestroy(event);
    check(status, "cudaEventRecord");
  }
  return true;
}

/// A GPU's stream-ordered memory. It lasts as long as the process.
struct Pool {
  explicit Pool(int gpu) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, gpu};
    check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
    std::uint64_t most_kept = std::uint64_t{1536} << 20;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &most_kept),
          "cudaMemPoolSetAttribute");
    // To reuse a block sooner, CUDA would make a worker wait for the model's stream.
    int may_wait = 0;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &may_wait),
          "cudaMemPoolSetAttribute");
  }

  cudaMemPool_t pool = nullptr;
  // Blocks are freed on these: at once, and behind other libraries' work.
  cudaStream_t idle = new_stream();
  cudaStream_t behind_users = new_stream();
};

/// One thread's streams, by GPU.
class Streams {
 public:
  ~Streams() {
    if (getpid() != process_) return;
    for (const auto& entry : streams_) {
      clean_up_on_gpu(entry.first,
                      [&] { check(cudaStreamDestroy(entry.second), "cudaStreamDestroy"); });
    }
  }

  /// The GPU must be current.
  cudaStream_t on(int gpu) {
    if (const auto found = streams_.find(gpu); found != streams_.end()) return found->second;
    return streams_.emplace(gpu, new_stream()).first->second;
  }

 private:
  pid_t process_ = getpid();
  std::map<int, cudaStream_t> streams_;
};

class GpuDriver final : public Driver {
 public:
  explicit GpuDriver(int number) : number_(number) {
    const auto attribute = [number](cudaDeviceAttr which) {
      int value = 0;
      check(cudaDeviceGetAttribute(&value, which, number), "cudaDeviceGetAttribute");
      return static_cast<std::uint32_t>(value);
    };
    if (attribute(cudaDevAttrMemoryPoolsSupported) == 0) {
      throw GpuError(
          "GPU " + std::to_string(number) +
          " has no stream-ordered memory, as some virtual ones have not; use the backend 'cpu'");
    }
    threads_ = attribute(cudaDevAttrMultiProcessorCount) *
               attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  }

  int number() const override { return number_; }
  Capacity capacity() const override { return {threads_, 1 << 22}; }

  std::uintptr_t stream() override {
    std::uintptr_t number = 0;
    on_gpu(number_, [&] { number = reinterpret_cast<std::uintptr_t>(own()); });
    return number;
  }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    on_gpu(number_, [&] {
      const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool().pool, own());
      if (status != cudaErrorMemoryAllocation) return check(status, "cudaMallocFromPoolAsync");
      cudaGetLastError();
      memory = nullptr;
    });
    return memory;
  }

  bool release(void* memory, std::span<const std::uintptr_t> users) noexcept override {
    bool is_done = true;
    clean_up_on_gpu(number_, [&] {
      const cudaStream_t stream = users.empty() ? pool().idle : pool().behind_users;
      is_done = order_after(stream, users);
      if (is_done) check(cudaFreeAsync(memory, stream), "cudaFreeAsync");
    });
    return is_done;
  }

  void trim() override {
    on_gpu(number_, [&] {
      for (const cudaStream_t stream : {pool().idle, pool().behind_users}) {
        check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
      }
      check(cudaMemPoolTrimTo(pool().pool, 0), "cudaMemPoolTrimTo");
    });
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    on_gpu(number_, [&] {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, own()), "cudaMemcpyAsync");
      check(cudaStreamSynchronize(own()), "cudaStreamSynchronize");
    });
  }

  void launch(const Launch& launch) override {
    on_gpu(number_, [&] {
      const unsigned blocks = (launch.threads + block_threads - 1) / block_threads;
      with_kernel(launch, [&](auto task) {
        run_kernel<decltype(task)><<<blocks, block_threads, 0, own()>>>(launch);
      });
      check(cudaGetLastError(), "a kernel's launch");
    });
  }

  void accumulate(std::uint32_t* values, std::uint32_t count, Scratch& scratch) override {
    on_gpu(number_, [&] {
      check(
          cub::DeviceScan::InclusiveSum(scratch.data, scratch.bytes, values, values, count, own()),
          "DeviceScan::InclusiveSum");
    });
  }

  void sort(const Pairs& pairs, Scratch& scratch) override {
    on_gpu(number_, [&] {
      check(cub::DeviceRadixSort::SortPairs(scratch.data, scratch.bytes, pairs.keys,
                                            pairs.sorted_keys, pairs.values, pairs.sorted_values,
                                            pairs.count, 0, pairs.key_bits, own()),
            "DeviceRadixSort::SortPairs");
    });
  }

  void wait() override {
    on_gpu(number_, [&] { check(cudaStreamSynchronize(own()), "cudaStreamSynchronize"); });
  }

  void wait_for(std::span<const std::uintptr_t> streams) override {
    on_gpu(number_, [&] {
      if (order_after(own(), streams)) return;
      throw GpuError("the array cannot be read while a stream that uses it captures a CUDA graph");
    });
    wait();
  }

  void wait_for_all() override {
    on_gpu(number_, [] { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); });
  }

 private:
  // The GPU must be current for these two. A driver that is never used thus starts no context.
  const Pool& pool() {
    std::call_once(has_pool_, [&] { pool_.emplace(number_); });
    return *pool_;
  }
  cudaStream_t own() const {
    thread_local Streams streams;
    return streams.on(number_);
  }

  int number_;
  std::uint32_t threads_;
  std::once_flag has_pool_;
  std::optional<Pool> pool_;
};

}  // namespace

int current_gpu() {
  int number = 0;
  check(cudaGetDevice(&number), "cudaGetDevice");
  // The runtime may remember a GPU that this thread only visited for us.
  return Context::current() == nullptr ? -1 : number;
}

std::unique_ptr<Driver> gpu_driver(int number) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  if (number >= count) {
    throw GpuError("there is no CUDA GPU " + std::to_string(number) + "; this process sees " +
                   std::to_string(count));
  }
  return std::make_unique<GpuDriver>(number);
}

}  // namespace headrace::cuda
