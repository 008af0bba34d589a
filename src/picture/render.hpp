#pragma once

#include <optional>
#include <string>

#include "headrace/batch.hpp"
#include "headrace/shape.hpp"

namespace headrace::picture {

/// A PNG file that shows the points, and the shape if one is given. The columns must be on the
/// host and of one length.
std::string render_png(const Batch& columns, const std::optional<Shape>& shape);

}  // namespace headrace::picture
