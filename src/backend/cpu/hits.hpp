#pragma once

#include "kernel/job.hpp"

namespace headrace::cpu {

/// Evaluates the shape at the job's first `count` points, which are given or on a grid, and writes
/// the outputs that belong to the hit. It uses all threads.
void write_hits(const kernel::Job& job, std::size_t count);

}  // namespace headrace::cpu
