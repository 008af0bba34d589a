#pragma once

#include <atomic>
#include <cstddef>

namespace headrace {

/// A reservation from the memory budget of set_index_budget, released on destruction.
class BudgetShare {
 public:
  BudgetShare() = default;
  BudgetShare(const BudgetShare&) = delete;
  BudgetShare& operator=(const BudgetShare&) = delete;
  ~BudgetShare() { release(); }

  /// Reserves at least `bytes` in all. False if that would exceed the budget. Thread-safe.
  bool grow_to(std::size_t bytes);
  void release();

 private:
  std::atomic<std::size_t> bytes_{0};
};

/// The bytes reserved by all BudgetShares.
std::size_t budget_in_use();

}  // namespace headrace
