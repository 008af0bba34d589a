#include "files.hpp"

#include <algorithm>
#include <csignal>
#include <vector>

#include <fmt/format.h>

namespace headrace::cli {
namespace {

/// Blocks the signals that end a program. A signal that arrives meanwhile is delivered on
/// destruction, so the shell sees the usual status. The library's threads block all signals.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t set;
    sigemptyset(&set);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
      sigaddset(&set, number);
      held_.push_back(number);
    }
    pthread_sigmask(SIG_BLOCK, &set, &before_);
  }
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  bool any_came() const {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(held_, [&](int number) { return sigismember(&pending, number); });
  }

 private:
  std::vector<int> held_;
  sigset_t before_{};
};

}  // namespace

Input load_input(const std::filesystem::path& path, const MeshOptions& options) {
  if (is_shape_file(path)) {
    const ShapeFile file = read_shape(path, options);
    for (const std::string& warning : file.warnings) print_warning(warning);
    return {file.shape, std::nullopt, file.meshes};
  }
  const Mesh mesh = Mesh::from_file(path, options);
  for (const std::string& warning : mesh.warnings()) print_warning(about(path, warning));
  return {tessellation(mesh), mesh};
}

std::string about(const std::filesystem::path& path, const std::string& message) {
  const bool names_it = message.starts_with(path.string() + ':') ||
                        message.find('\'' + path.string() + '\'') != std::string::npos;
  return names_it ? message : fmt::format("'{}': {}", path.string(), message);
}

void announce_share(const Shard& shard, std::string_view things) {
  if (shard.world_size == 1) return;
  print_note(fmt::format("rank {} of {}: takes 1 in {} of the {}; the other ranks take the rest",
                         shard.rank, shard.world_size, shard.world_size, things));
}

void write_safely(const std::function<void()>& write, ProgressBar& bar) {
  const HeldSignals signals;
  const Watcher watcher([&](std::string_view stage, double done) {
    if (signals.any_came()) throw std::runtime_error("interrupted");
    bar.update(stage, done);
  });
  write();
}

}  // namespace headrace::cli
