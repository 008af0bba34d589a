#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "base/fail.hpp"
#include "headrace/runtime.hpp"

namespace headrace {
namespace {

constexpr int max_threads = 4096;

std::atomic<int> chosen_count{0};

int usable_cpus() {
  int cpus = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof set, &set) == 0) cpus = CPU_COUNT(&set);
  // A container's share, in microseconds a period. "max" fails to parse, and means no limit.
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  if (double quota = 0, period = 0; limit >> quota >> period && quota > 0 && period > 0) {
    cpus = std::min(cpus, static_cast<int>(std::ceil(quota / period)));
  }
#endif
  return cpus;
}

int ranks_on_this_machine() {
  for (const char* name :
       {"LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"}) {
    // Slurm writes counts such as "4(x2)", of which the leading number serves.
    if (const char* text = std::getenv(name)) {
      if (const long ranks = std::strtol(text, nullptr, 10); ranks > 0 && ranks <= max_threads) {
        return static_cast<int>(ranks);
      }
    }
  }
  return 1;
}

int default_count() {
  const char* variable = std::getenv("HEADRACE_NUM_THREADS");
  if (variable == nullptr || *variable == '\0') {
    return std::max(1, usable_cpus() / ranks_on_this_machine());
  }
  const std::string_view text = variable;
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || *end != '\0' || count < 1 || count > max_threads) {
    fail("HEADRACE_NUM_THREADS is '{}'; it must be a whole number from 1 to {}", text, max_threads);
  }
  return count;
}

}  // namespace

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
