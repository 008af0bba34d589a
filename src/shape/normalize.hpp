#pragma once

#include "headrace/geometry_source.hpp"

namespace headrace::shape {

/// original = shape * scale + center.
struct NormalizedShape {
  Shape shape;
  Point center{};
  double scale = 1;
};

/// Centres the shape's bounds on the origin, and scales it to fit. That holds for all values of its
/// parameters. Throws InvalidInput if it has no extent.
NormalizedShape normalized(const Shape& shape, Normalize fit);

}  // namespace headrace::shape
