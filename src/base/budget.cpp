#include "base/budget.hpp"

#include <cstdint>

#include "base/fail.hpp"
#include "base/process.hpp"
#include "headrace/runtime.hpp"

namespace headrace {
namespace {

constexpr std::int64_t no_budget_yet = -1;

std::atomic<std::int64_t> budget_bytes{no_budget_yet};
std::atomic<std::size_t> in_use{0};

std::int64_t default_budget() {
  const char* name = "HEADRACE_INDEX_BUDGET";
  if (variable_text(name).empty()) return std::int64_t{512} << 20;
  if (const auto bytes = variable_number(name, 0, INT64_MAX)) return *bytes;
  fail("{} is '{}'; it must be a whole number of bytes, such as 500000000", name,
       variable_text(name));
}

}  // namespace

void set_index_budget(std::int64_t bytes) {
  if (bytes < 0) fail("the index budget is {} bytes; it cannot be negative", bytes);
  budget_bytes = bytes;
}

std::int64_t get_index_budget() {
  if (std::int64_t expected = no_budget_yet; budget_bytes == no_budget_yet) {
    budget_bytes.compare_exchange_strong(expected, default_budget());
  }
  return budget_bytes;
}

std::size_t budget_in_use() { return in_use; }

bool BudgetLease::grow_to(std::size_t bytes) {
  const auto limit = static_cast<std::size_t>(get_index_budget());
  for (std::size_t held = bytes_; held < bytes;) {
    const std::size_t more = bytes - held;
    std::size_t total = in_use;
    do {
      if (total + more > limit) return false;
    } while (!in_use.compare_exchange_weak(total, total + more));
    if (bytes_.compare_exchange_strong(held, bytes)) break;
    in_use -= more;
  }
  return true;
}

void BudgetLease::release() { in_use -= bytes_.exchange(0); }

}  // namespace headrace
