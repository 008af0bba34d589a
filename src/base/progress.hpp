#pragma once

#include <string_view>

namespace headrace {

/// Tells this thread's Watcher, if it has one, that the share `done` of `stage` is finished.
/// The watcher may throw to cancel the call.
void report_progress(std::string_view stage, double done);

}  // namespace headrace
