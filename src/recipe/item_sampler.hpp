#pragma once

#include "headrace/geometry_source.hpp"

// What a geometry source does with a shape once it has it.

namespace headrace::recipe {

/// Throws InvalidInput for a value out of range, and an option that is not for the sample type.
void check_options(const GeometryOptions& options);

/// Throws InvalidInput unless such a shape has the axes and the variables that `options` name.
void check_fit(const GeometryOptions& options, int dims, const Parameterization& parameters);

/// The requested columns.
Batch sample_item(const Shape& shape, const GeometryOptions& options, const Item& item);

}  // namespace headrace::recipe
