#pragma once

#include <vector>

#include "math/circle.hpp"

namespace headrace::shape {

/// The corners, with neighbours that only rounding keeps apart made equal. Throws InvalidInput if
/// the polygon crosses or touches itself.
std::vector<math::Vec2<double>> simple_polygon(std::vector<math::Vec2<double>> corners);

}  // namespace headrace::shape
