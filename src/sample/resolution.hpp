#pragma once

#include "sample/plan.hpp"

// Far from the origin, float32 has too few values for a small shape: its points would fall on a
// coarse lattice, and many would coincide.

namespace headrace::sample {

/// Throws InvalidInput unless float32 resolves the points and parameters that `plan` draws. A
/// filter has kept the fraction `kept` of them.
void require_float32_resolves(const Plan& plan, double kept = 1);

/// Throws InvalidInput if rounding would undo offsets of deviation `sigma` from the plan's
/// boundary.
void require_float32_resolves_offsets(const Plan& plan, double sigma);

}  // namespace headrace::sample
