#pragma once

#include <memory>

#include "sample/boundary_plan.hpp"
#include "sample/interior_plan.hpp"

namespace headrace::sample {

// A body keeps its last few plans, so that a training loop pays for each once. A plan must not
// outlive its body. Both functions throw InvalidInput if the options' dtype cannot resolve the set.

std::shared_ptr<const BoundaryPlan> plan_for(const shape::Body& body,
                                             const BoundaryOptions& options);
std::shared_ptr<const InteriorPlan> plan_for(const shape::Body& body,
                                             const InteriorOptions& options);

/// Throws InvalidInput if the options' dtype cannot resolve offsets of deviation `sigma`.
void check_offsets(const shape::Body& body, const NearSurfaceOptions& options, double sigma);

/// The uniform numbers behind the offsets of points near a surface, whose own come from `key`.
cpu::UniformStream offset_stream(Sequence sequence, Key key);

}  // namespace headrace::sample
