#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "base/brief_lock.hpp"
#include "base/progress.hpp"

namespace headrace {

/// A value that the first thread to need it builds. Once built, reading it takes no lock.
///
/// Unlike std::call_once, a child forked in mid-build builds the value again instead of waiting
/// for a thread that it does not have, and a waiting thread can be cancelled.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Build>
  const T& get(const Build& build) const {
    while (true) {
      if (const T* value = value_.load(std::memory_order_acquire)) return *value;
      const unsigned generation = fork_generation();
      if (builder_.exchange(generation) == generation) {
        report_progress("waiting", 0);
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        continue;
      }
      try {
        value_.store(new T(build()), std::memory_order_release);
      } catch (...) {
        builder_.store(0);
        throw;
      }
    }
  }

 private:
  mutable std::atomic<const T*> value_{nullptr};
  mutable std::atomic<unsigned> builder_{0};  // The fork generation of whoever took the job.
};

}  // namespace headrace
