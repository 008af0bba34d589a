#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace headrace {

/// What Linux's /proc tells about a process. Whatever cannot be read there is empty or false.
class Process {
 public:
  /// `root` stands for "/", above both /proc and the mounted cgroups.
  explicit Process(int id, std::filesystem::path root = "/") : id_(id), root_(std::move(root)) {}
  static Process self();

  /// 0 above the first process.
  int id() const { return id_; }
  Process parent() const;
  std::vector<std::string> arguments() const;
  /// Whether it was started with this setting, such as "RANK=3".
  bool was_started_with(std::string_view setting) const;
  bool reads_from_terminal() const;

  /// The CPUs that it may run on, or as many as its quota is worth if those are fewer.
  int usable_cpus() const;
  /// The tightest CPU quota of its cgroup and those above that, v1 or v2, in CPUs. It is infinite
  /// if there is none.
  double cpu_quota() const;

 private:
  std::filesystem::path file(const char* name) const;

  int id_;
  std::filesystem::path root_;
};

}  // namespace headrace
