#pragma once

#include "shape/assembly.hpp"
#include "shape/box.hpp"
#include "shape/parameter_space.hpp"

namespace headrace::shape {

/// The tight box around a leaf's boundary, over the space's scenarios. Throws InvalidInput if it
/// is not finite.
Box outline_of(const LeafSpec& leaf, const ParameterSpace& space);

/// The outline, made endless where the leaf's inside is.
Box extent_of(const LeafSpec& leaf, const Box& outline, int dims, const ParameterSpace& space);

}  // namespace headrace::shape
