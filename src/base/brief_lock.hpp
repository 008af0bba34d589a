#pragma once

#include <mutex>

namespace headrace {

/// Locks a striped mutex, chosen by the address of `object`, that a forked child never finds
/// locked. Objects share stripes, so hold the lock for a few instructions, and never hold two.
[[nodiscard]] std::unique_lock<std::mutex> brief_lock(const void* object);

/// A counter that increases in the child of each fork. It is never 0.
unsigned fork_generation();

}  // namespace headrace
