// The formats are those of proc(5) and cgroups(7).

#include "base/process.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include <sched.h>
#include <unistd.h>

namespace headrace {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> fields_of(std::istream&& text, char separator) {
  std::vector<std::string> fields;
  for (std::string field; std::getline(text, field, separator);) fields.push_back(field);
  return fields;
}

bool lists(const std::string& list, std::string_view controller) {
  return std::ranges::count(fields_of(std::istringstream(list), ','), controller) > 0;
}

/// "max" in v2 and -1 in v1 mean no limit.
double quota_in(const fs::path& cgroup) {
  double quota = 0;
  double period = 0;
  std::ifstream(cgroup / "cpu.max") >> quota >> period;
  std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota;
  std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

/// In a file of lines that each have a name and a number.
double number_after(std::string_view name, const fs::path& path, double otherwise) {
  for (const std::string& line : fields_of(std::ifstream(path), '\n')) {
    if (line.starts_with(name)) std::istringstream(line.substr(name.size())) >> otherwise;
  }
  return otherwise;
}

/// Cached files can be dropped, so only anonymous memory counts as taken.
double room_in(const fs::path& cgroup) {
  double limit = 0;
  std::ifstream(cgroup / "memory.max") >> limit;
  std::ifstream(cgroup / "memory.limit_in_bytes") >> limit;
  const fs::path usage = cgroup / "memory.stat";
  const double taken = number_after("anon ", usage, number_after("total_rss ", usage, 0));
  return limit > 0 ? std::max(limit - taken, 0.0) : HUGE_VAL;
}

struct CgroupMount {
  bool is_v2;
  /// The cgroup mounted at `point`. In a container it is not the root of the hierarchy.
  fs::path top;
  fs::path point;
};

/// The cgroup mounts that may hold the controller.
std::vector<CgroupMount> cgroup_mounts(const fs::path& mountinfo, std::string_view controller) {
  std::vector<CgroupMount> mounts;
  for (const std::string& line : fields_of(std::ifstream(mountinfo), '\n')) {
    const std::vector<std::string> words = fields_of(std::istringstream(line), ' ');
    const auto dash = std::ranges::find(words, "-");
    if (dash - words.begin() < 6 || words.end() - dash < 4) continue;
    const bool is_v2 = dash[1] == "cgroup2";
    if (is_v2 || (dash[1] == "cgroup" && lists(dash[3], controller))) {
      mounts.push_back({is_v2, words[3], words[4]});
    }
  }
  return mounts;
}

}  // namespace

Process Process::self() { return Process(::getpid()); }

fs::path Process::file(const char* name) const {
  return root_ / "proc" / std::to_string(id_) / name;
}

Process Process::parent() const {
  return Process(static_cast<int>(number_after("PPid:", file("status"), 0)), root_);
}

std::vector<std::string> Process::arguments() const {
  return fields_of(std::ifstream(file("cmdline")), '\0');
}

bool Process::was_started_with(std::string_view setting) const {
  return std::ranges::count(fields_of(std::ifstream(file("environ")), '\0'), setting) > 0;
}

bool Process::reads_from_terminal() const {
  std::error_code unreadable;
  const std::string device = fs::read_symlink(file("fd/0"), unreadable);
  return device.starts_with("/dev/pts/") || device.starts_with("/dev/tty");
}

std::optional<std::chrono::sys_time<std::chrono::microseconds>> Process::start_time() const {
  using std::chrono::microseconds;
  using std::chrono::seconds;
  const auto boot = static_cast<std::int64_t>(number_after("btime ", root_ / "proc/stat", -1));
  std::string line;
  std::getline(std::ifstream(file("stat")), line);
  // The start is the 20th field after the program's name, which may hold spaces and brackets.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int i = 0; i < 19; ++i) fields >> skipped;
  std::int64_t ticks = 0;
  if (!(fields >> ticks) || boot < 0) return std::nullopt;
  return std::chrono::sys_seconds(seconds(boot)) +
         microseconds(seconds(ticks)) / ::sysconf(_SC_CLK_TCK);
}

int Process::usable_cpus() const {
  std::array<cpu_set_t, 8> set{};  // A single cpu_set_t holds only 1,024 CPUs.
  const int allowed = ::sched_getaffinity(id_, sizeof set, set.data()) == 0
                          ? CPU_COUNT_S(sizeof set, set.data())
                          : static_cast<int>(std::thread::hardware_concurrency());
  return static_cast<int>(std::min<double>(allowed, std::ceil(cpu_quota())));
}

double Process::cpu_quota() const { return tightest("cpu", quota_in); }

double Process::memory_left() const {
  const fs::path machine = root_ / "proc/meminfo";
  const double available = 1024 * number_after("MemAvailable:", machine, HUGE_VAL);
  return std::min(available, tightest("memory", room_in)) +
         1024 * number_after("SwapFree:", machine, 0);
}

double Process::tightest(std::string_view controller, double (*limit_in)(const fs::path&)) const {
  const std::vector<CgroupMount> mounts = cgroup_mounts(file("mountinfo"), controller);
  double least = HUGE_VAL;
  for (const std::string& line : fields_of(std::ifstream(file("cgroup")), '\n')) {
    // "4:cpu,cpuacct:/path" in v1, and "0::/path" in v2.
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    const std::string controllers = line.substr(first, second - first);
    for (const CgroupMount& mount : mounts) {
      if (mount.is_v2 ? !controllers.empty() : !lists(controllers, controller)) continue;
      fs::path cgroup = root_ / mount.point.relative_path();
      least = std::min(least, limit_in(cgroup));
      for (const fs::path& name : fs::path(line.substr(second + 1)).lexically_relative(mount.top)) {
        if (name == "..") break;
        least = std::min(least, limit_in(cgroup /= name));
      }
    }
  }
  return least;
}

std::string_view variable_text(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

std::optional<std::int64_t> variable_number(const char* name, std::int64_t least,
                                            std::int64_t most) {
  const std::string_view text = variable_text(name);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || *end != '\0' || number < least || number > most) return std::nullopt;
  return number;
}

}  // namespace headrace
