#pragma once

#include <memory>
#include <vector>

#include "headrace/batch.hpp"
#include "shape/compiled_shape.hpp"

namespace headrace::query {

/// A shape compiled for given values of its parameters.
struct GivenParameters {
  /// For `count` points. Throws InvalidInput if a parameter that the shape uses has neither one
  /// value nor `count`, in `given` or in the shape itself.
  GivenParameters(const Shape& of, const Batch& given, std::int64_t count);

  std::shared_ptr<const shape::CompiledShape> shape;
  /// In float64, in the order of that shape's parameters.
  std::vector<Array> values;
};

}  // namespace headrace::query
