#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>

#include "base/brief_lock.hpp"
#include "base/progress.hpp"

namespace headrace {

/// A scoped lock whose wait a Watcher can cancel, and which is free again in a forked child.
/// `holder` is the lock's state: the fork generation of the thread that holds it, or 0.
class CancellableLock {
 public:
  explicit CancellableLock(std::atomic<unsigned>& holder) : holder_(holder) {
    while (holder_.exchange(fork_generation()) == fork_generation()) {
      report_progress("waiting", 0);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  ~CancellableLock() { holder_ = 0; }
  CancellableLock(const CancellableLock&) = delete;
  CancellableLock& operator=(const CancellableLock&) = delete;

 private:
  std::atomic<unsigned>& holder_;
};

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
    if (const T* value = value_.load(std::memory_order_acquire)) return *value;
    const CancellableLock lock(builder_);
    if (value_ == nullptr) value_ = new T(build());
    return *value_;
  }

  /// Null until it is built.
  const T* if_built() const { return value_.load(std::memory_order_acquire); }

 private:
  mutable std::atomic<const T*> value_{nullptr};
  mutable std::atomic<unsigned> builder_{0};
};

template <class T>
std::size_t bytes_if_built(const Lazy<T>& lazy) {
  const T* const value = lazy.if_built();
  return value != nullptr ? value->bytes() : 0;
}

}  // namespace headrace
