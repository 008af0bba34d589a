#pragma once

#include <string>

#include "headrace/batch.hpp"
#include "headrace/shape.hpp"

namespace headrace::picture {

/// A shape with its parameters fixed at typical values.
struct TypicalShape {
  Shape shape;
  /// As in "r = 0.25". Empty if no parameter varies.
  std::string values_text;
};

/// Takes the values from the row of `columns` whose parameters are nearest their means. If a
/// parameter has no column, the rows are sampled from the shape's own parameterization.
TypicalShape typical_shape(const Shape& shape, const Batch& columns);

}  // namespace headrace::picture
