#pragma once

#include <memory>

#include "headrace/sample.hpp"
#include "sample/plan.hpp"

namespace headrace::sample {

/// A shape keeps its last few plans, so that a training loop pays for each once. Throws
/// SamplingError if the set is empty, and InvalidInput if the request's dtype cannot resolve it.
std::shared_ptr<const Plan> plan_for(const shape::CompiledShape& shape,
                                     const SampleRequest& request);

}  // namespace headrace::sample
