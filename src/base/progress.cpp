#include "base/progress.hpp"

#include <utility>

#include "headrace/runtime.hpp"

namespace headrace {
namespace {

thread_local const Watcher::Callback* current = nullptr;
thread_local const ProgressScope* current_scope = nullptr;
thread_local std::uint64_t cancellations = 0;

}  // namespace

Watcher::Watcher(Callback callback)
    : callback_(std::move(callback)), outer_(std::exchange(current, &callback_)) {}

Watcher::~Watcher() { current = outer_; }

ProgressScope::ProgressScope(std::string_view stage, double done)
    : stage_(stage), done_(done), outer_(std::exchange(current_scope, this)) {}

ProgressScope::~ProgressScope() { current_scope = outer_; }

void report_progress(std::string_view stage, double done) {
  if (current == nullptr || !*current) return;
  const ProgressScope* scope = current_scope;
  try {
    (*current)(scope != nullptr ? scope->stage_ : stage, scope != nullptr ? scope->done_ : done);
  } catch (...) {
    ++cancellations;
    throw;
  }
}

std::uint64_t times_cancelled() { return cancellations; }

}  // namespace headrace
