#include "headrace/runtime.hpp"

#include <algorithm>
#include <atomic>

#include "base/fail.hpp"
#include "base/process.hpp"
#include "headrace/ranks.hpp"

namespace headrace {
namespace {

constexpr int max_threads = 4096;

std::atomic<int> chosen_count{0};

/// The nearest ancestor process outside this rank. A wrapper script counts as part of the rank.
Process launcher_of(const Process& rank, const char* rank_variable) {
  const std::string setting = fmt::format("{}={}", rank_variable, variable_text(rank_variable));
  Process launcher = rank.parent();
  while (launcher.was_started_with(setting)) launcher = launcher.parent();
  return launcher;
}

/// This rank's default thread count. The launcher's CPUs are divided among the local ranks, not the
/// rank's own, so a rank that is bound to its own CPUs keeps them all.
int share_of_cpus() {
  const Process self = Process::self();
  const LocalRanks local = find_local_ranks();
  const int own = self.usable_cpus();
  if (local.cpus_each) return std::min(own, *local.cpus_each);
  if (local.count.value_or(1) == 1) return own;
  return std::min(own, launcher_of(self, local.rank_variable).usable_cpus() / *local.count);
}

int default_count() {
  const char* name = "HEADRACE_NUM_THREADS";
  if (variable_text(name).empty()) return std::clamp(share_of_cpus(), 1, max_threads);
  if (const auto count = variable_number(name, 1, max_threads)) return *count;
  fail("{} is '{}'; it must be a whole number from 1 to {}", name, variable_text(name),
       max_threads);
}

}  // namespace

std::string_view version() { return HEADRACE_VERSION; }

void set_num_threads(int count) {
  if (count < 1 || count > max_threads) {
    fail("the number of threads must be from 1 to {}, not {}", max_threads, count);
  }
  chosen_count = count;
}

int get_num_threads() {
  if (int unset = 0; chosen_count == 0)
    chosen_count.compare_exchange_strong(unset, default_count());
  return chosen_count;
}

}  // namespace headrace
