#pragma once

#include <atomic>
#include <cstddef>

namespace headrace {

/// A share of the memory that set_index_budget allows, given back on destruction.
class BudgetShare {
 public:
  BudgetShare() = default;
  BudgetShare(const BudgetShare&) = delete;
  BudgetShare& operator=(const BudgetShare&) = delete;
  ~BudgetShare() { release(); }

  /// Makes the share at least this large, if the budget allows. Any thread may call it.
  bool grow_to(std::size_t bytes);
  void release();

 private:
  std::atomic<std::size_t> bytes_{0};
};

/// The sum of all shares.
std::size_t budget_in_use();

}  // namespace headrace
