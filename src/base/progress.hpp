#pragma once

#include <string_view>

namespace headrace {

/// Tells this thread's Watcher, if it has one, that the share `done` of `stage` is finished.
/// The watcher may throw to cancel the call.
void report_progress(std::string_view stage, double done);

/// While one lives, all progress on this thread is reported as this, for the loops that run then
/// are only steps of a longer stage.
class StageShare {
 public:
  StageShare(std::string_view stage, double done);
  ~StageShare();
  StageShare(const StageShare&) = delete;
  StageShare& operator=(const StageShare&) = delete;

 private:
  friend void report_progress(std::string_view stage, double done);

  std::string_view stage_;
  double done_;
  const StageShare* outer_;
};

}  // namespace headrace
