#include "base/progress.hpp"

#include <utility>

#include "headrace/runtime.hpp"

namespace headrace {
namespace {

thread_local const Watcher::Callback* current = nullptr;
thread_local const StageShare* current_share = nullptr;
thread_local std::uint64_t cancellations = 0;

}  // namespace

Watcher::Watcher(Callback callback)
    : callback_(std::move(callback)), outer_(std::exchange(current, &callback_)) {}

Watcher::~Watcher() { current = outer_; }

StageShare::StageShare(std::string_view stage, double done)
    : stage_(stage), done_(done), outer_(std::exchange(current_share, this)) {}

StageShare::~StageShare() { current_share = outer_; }

void report_progress(std::string_view stage, double done) {
  if (current == nullptr || !*current) return;
  const StageShare* share = current_share;
  try {
    (*current)(share != nullptr ? share->stage_ : stage, share != nullptr ? share->done_ : done);
  } catch (...) {
    ++cancellations;
    throw;
  }
}

std::uint64_t times_cancelled() { return cancellations; }

}  // namespace headrace
