#pragma once

#include <mutex>

namespace headrace {

/// Locks a mutex that stands for `object`, and that is never left locked in a forked child.
/// Objects share these mutexes, so hold one for a few instructions and never two at once.
[[nodiscard]] std::unique_lock<std::mutex> brief_lock(const void* object);

/// Changes in the child of each fork, and is never 0.
unsigned fork_generation();

}  // namespace headrace
