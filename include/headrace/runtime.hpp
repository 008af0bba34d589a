#pragma once

#include <functional>
#include <string_view>

namespace headrace {

std::string_view version();

/// The vector instructions in use: "avx512", "avx2" or "baseline". It is the best that the
/// processor has, unless HEADRACE_SIMD names a lesser one.
std::string_view instruction_set();

/// Sets how many threads one call may use. Results never depend on it.
void set_num_threads(int count);

/// The count that was set, else HEADRACE_NUM_THREADS, else the CPUs that this process may use
/// divided among the ranks on this machine.
int get_num_threads();

/// Watches the long calls that this thread makes while the watcher lives.
///
/// The callback runs on this thread, every few milliseconds of work or more often, so it should be
/// cheap. It gets the stage's name and the share of that stage that is done. If it throws, the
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
