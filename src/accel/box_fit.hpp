#pragma once

#include <span>

#include "math/frame.hpp"
#include "math/triangle.hpp"

namespace headrace::accel {

using FloatTriangle = math::Triangle3<float>;

/// A thin box around the triangles, whose frame has its origin on one of them, near the middle.
///
/// A patch of a smooth surface fills an axis-aligned box to a depth like its width, but an oriented
/// box only to a depth like the square of that. Deep inside a solid, where much of
/// the surface is nearly equally far, this decides how many boxes a search must open.
math::OrientedBox<float> fit_box(std::span<const FloatTriangle> triangles);

}  // namespace headrace::accel
