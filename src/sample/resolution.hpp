#pragma once

#include "sample/plan.hpp"
#include "shape/body.hpp"

// Far from the origin, float32 has too few values for a small shape: its points would fall on a
// coarse lattice, and many would coincide.

namespace headrace::sample {

/// Throws InvalidInput unless float32 resolves the points and parameters that `plan` draws within
/// `region`. `is_volume` is false for a boundary. A filter has kept the fraction `kept` of them.
void require_float32_resolves(const shape::Body& body, const Plan& plan, const shape::Box& region,
                              bool is_volume, double kept = 1);

/// Throws InvalidInput if rounding would undo offsets of deviation `sigma` from the plan's
/// boundary.
void require_float32_resolves_offsets(const shape::Body& body, const Plan& plan, double sigma);

}  // namespace headrace::sample
