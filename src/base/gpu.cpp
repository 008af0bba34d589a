#include "base/gpu.hpp"

#include <atomic>
#include <utility>

namespace headrace {
namespace {

thread_local int scoped_gpu = -1;
std::atomic<int (*)()> ask_cuda{nullptr};

}  // namespace

GpuScope::GpuScope(int number) : outer_(std::exchange(scoped_gpu, number)) {}

GpuScope::~GpuScope() { scoped_gpu = outer_; }

int GpuScope::current() {
  const auto ask = ask_cuda.load();
  return scoped_gpu >= 0 || ask == nullptr ? scoped_gpu : ask();
}

void GpuScope::ask_with(int (*cuda_current)()) { ask_cuda = cuda_current; }

}  // namespace headrace
