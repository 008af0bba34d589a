#pragma once

#include <atomic>
#include <cstddef>

#include "base/brief_lock.hpp"
#include "base/budget.hpp"

namespace headrace {

/// A structure that only saves time. It is built once the work done without it has reached its
/// price, and if the budget has room. One thread builds it while the others go on without it.
template <class T>
class AmortizedCache {
 public:
  AmortizedCache() = default;
  AmortizedCache(const AmortizedCache&) = delete;
  AmortizedCache& operator=(const AmortizedCache&) = delete;
  ~AmortizedCache() { delete value_.load(); }

  /// Null until it is built.
  const T* get() const { return value_.load(std::memory_order_acquire); }
  /// What it holds of the budget.
  std::size_t bytes() const { return lease_.bytes(); }

  /// Counts `work`. Once that comes to `price`, takes `bytes` of the budget and calls `build` with
  /// the lease that holds them.
  template <class Build>
  void pay_toward(std::size_t work, std::size_t price, std::size_t bytes,
                  const Build& build) const {
    if (work_.fetch_add(work, std::memory_order_relaxed) + work < price) return;
    const unsigned generation = fork_generation();
    if (builder_.exchange(generation) == generation || get() != nullptr) return;
    try {
      if (lease_.grow_to(bytes)) {
        return value_.store(new T(build(lease_)), std::memory_order_release);
      }
    } catch (...) {
      start_over();
      throw;
    }
    start_over();
  }

 private:
  void start_over() const {
    lease_.release();
    work_ = 0;
    builder_ = 0;
  }

  mutable std::atomic<const T*> value_{nullptr};
  mutable std::atomic<std::size_t> work_{0};
  mutable std::atomic<unsigned> builder_{0};  // The fork generation of whoever took the job.
  mutable BudgetLease lease_;
};

}  // namespace headrace
