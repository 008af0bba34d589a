#pragma once

#include <string>

#include "headrace/batch.hpp"
#include "headrace/shape.hpp"

namespace headrace::picture {

/// One of the forms that a shape takes as its parameters vary.
struct TypicalShape {
  Shape shape;
  /// As in "r = 0.25". Empty if the shape has only the one form.
  std::string values_text;
};

/// The form in the row of `columns` whose parameters are nearest their means. If the columns lack
/// some, the rows are drawn from the shape's own parameters.
TypicalShape typical_shape(const Shape& shape, const Batch& columns);

}  // namespace headrace::picture
