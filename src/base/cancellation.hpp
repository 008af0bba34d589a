#pragma once

#include <cstdint>

namespace headrace {

/// How often this thread's watchers have thrown. A change across a call tells its being cancelled
/// from its failing, whatever the exception's type.
std::uint64_t times_cancelled();

}  // namespace headrace
