#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace headrace {

/// What Linux's /proc tells about a process. Whatever cannot be read there is empty or false.
class Process {
 public:
  /// `root` replaces "/" in the paths of both /proc and the mounted cgroups.
  explicit Process(int id, std::filesystem::path root = "/") : id_(id), root_(std::move(root)) {}
  static Process self();

  /// The process id. It is 0 for the parent of the first process.
  int id() const { return id_; }
  Process parent() const;
  std::vector<std::string> arguments() const;
  /// Whether the process's initial environment has this entry, such as "RANK=3".
  bool was_started_with(std::string_view setting) const;
  bool reads_from_terminal() const;

  /// The number of CPUs in the process's affinity mask, or its CPU quota if that is less.
  int usable_cpus() const;
  /// The tightest quota of the process's cgroup and its ancestors, v1 or v2, in CPUs, or infinity.
  double cpu_quota() const;

 private:
  std::filesystem::path file(const char* name) const;

  int id_;
  std::filesystem::path root_;
};

}  // namespace headrace
