#include "base/progress.hpp"

#include <utility>

#include "headrace/runtime.hpp"

namespace headrace {
namespace {

thread_local const Watcher::Callback* current = nullptr;
thread_local const StageShare* current_share = nullptr;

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
  (*current)(share != nullptr ? share->stage_ : stage, share != nullptr ? share->done_ : done);
}

}  // namespace headrace
