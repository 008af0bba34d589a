#pragma once

#include <atomic>
#include <cstddef>

namespace headrace {

/// A reservation from the memory budget of set_index_budget, released on destruction.
class BudgetLease {
 public:
  BudgetLease() = default;
  BudgetLease(const BudgetLease&) = delete;
  BudgetLease& operator=(const BudgetLease&) = delete;
  ~BudgetLease() { release(); }

  /// Reserves at least `bytes` in all. False if that would exceed the budget. Thread-safe.
  bool grow_to(std::size_t bytes);
  void release();
  std::size_t bytes() const { return bytes_; }

 private:
  std::atomic<std::size_t> bytes_{0};
};

/// The bytes reserved by all BudgetLeases.
std::size_t budget_in_use();

}  // namespace headrace
