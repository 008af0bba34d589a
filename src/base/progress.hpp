#pragma once

#include <cstdint>
#include <string_view>

namespace headrace {

/// Tells this thread's Watcher, if there is one, that the fraction `done` of `stage` is finished.
/// The watcher may throw to cancel the call.
void report_progress(std::string_view stage, double done);

/// How often this thread's watchers have thrown. A change across a call shows that the call was
/// cancelled rather than failed, whatever the exception's type.
std::uint64_t times_cancelled();

/// While a ProgressScope exists, this thread reports its `stage` and `done` in place of any other
/// progress. Use it around loops that are only steps of a longer stage.
class ProgressScope {
 public:
  ProgressScope(std::string_view stage, double done);
  ~ProgressScope();
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;

 private:
  friend void report_progress(std::string_view stage, double done);

  std::string_view stage_;
  double done_;
  const ProgressScope* outer_;
};

}  // namespace headrace
