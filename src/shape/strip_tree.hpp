#pragma once

#include <span>
#include <vector>

namespace headrace::shape {

/// From the operands of a kernel::Form::polygon, those of the same polygon as a long one.
std::vector<double> with_strips(std::span<const double> operands);

}  // namespace headrace::shape
