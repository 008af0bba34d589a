#pragma once

#include "kernel/job.hpp"

namespace headrace::cpu {

/// Writes `count` rows of the job's outputs. The columns of drawn points must be contiguous, and
/// padded as simd::padded says.
void run(const kernel::Job& job, std::size_t count);

/// What is left of `run` once a Collector has drawn the points: the offsets, the hits, the weights
/// and the order. The outputs must include the points and the parameters.
void finish_drawn(const kernel::Job& job, std::size_t count);

}  // namespace headrace::cpu
