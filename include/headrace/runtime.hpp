#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace headrace {

std::string_view version();

/// The SIMD instruction set in use: "avx512", "avx2" or "baseline". It is the best that the
/// processor has, unless HEADRACE_SIMD names a lesser one.
std::string_view instruction_set();

/// Sets how many threads one call may use. Results never depend on the count.
void set_num_threads(int count);

/// The count that was set, else HEADRACE_NUM_THREADS, else the CPUs that this process may use, up
/// to its launcher's CPUs divided by the number of ranks on this machine.
int get_num_threads();

/// Sets how many bytes all meshes together may take for caches that speed up a long run. The caches
/// grow with use, and results never depend on them. A cache stays until its mesh is freed.
void set_index_budget(std::int64_t bytes);

/// The budget that was set, else HEADRACE_INDEX_BUDGET, else 512 MiB.
std::int64_t get_index_budget();

/// Watches the long calls that this thread makes while the watcher lives.
///
/// The callback runs on this thread, every few milliseconds of work or more often, so it should be
/// cheap. It gets the stage's name and the fraction of that stage that is done. If it throws, the
/// call stops and the exception reaches its caller.
class Watcher {
 public:
  using Callback = std::function<void(std::string_view stage, double done)>;

  explicit Watcher(Callback callback);
  ~Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

 private:
  Callback callback_;
  const Callback* outer_;
};

}  // namespace headrace
