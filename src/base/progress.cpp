#include "base/progress.hpp"

#include <utility>

#include "headrace/runtime.hpp"

namespace headrace {
namespace {

thread_local const Watcher::Callback* current = nullptr;

}  // namespace

Watcher::Watcher(Callback callback)
    : callback_(std::move(callback)), outer_(std::exchange(current, &callback_)) {}

Watcher::~Watcher() { current = outer_; }

void report_progress(std::string_view stage, double done) {
  if (current != nullptr && *current) (*current)(stage, done);
}

}  // namespace headrace
