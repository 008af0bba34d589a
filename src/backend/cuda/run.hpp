#pragma once

#include <span>

#include "backend/cuda/device.hpp"
#include "backend/task.hpp"

namespace headrace::cuda {

/// As backend::run. All the tasks run in the same few launches, and must have one precision. It
/// returns once every column is written, so that any stream may read them.
bool run(Device& device, std::span<const backend::Task> tasks, std::uint64_t rows);

}  // namespace headrace::cuda
