#pragma once

#include <span>

#include "cuda/device.hpp"
#include "headrace/geometry_source.hpp"

// What a geometry source does with a shape once it has it.

namespace headrace::recipe {

/// Throws InvalidInput for a value out of range, and an option that is not for the sample type.
void check_options(const GeometryOptions& options);

/// Throws InvalidInput unless such a shape has the axes and the variables that `options` name.
void check_fit(const GeometryOptions& options, int dims, const Parameterization& parameters);

/// The requested columns.
Batch sample_item(const Shape& shape, const GeometryOptions& options, const Item& item);

/// The same for a shape and an item each, stacked.
Batch sample_items(cuda::Device& device, std::span<const Shape> shapes,
                   const GeometryOptions& options, std::span<const Item> items);

}  // namespace headrace::recipe
