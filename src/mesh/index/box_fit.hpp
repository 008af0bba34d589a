#pragma once

#include <array>
#include <span>

#include "math/frame.hpp"

namespace headrace::mesh {

using FloatTriangle = std::array<math::Vec3f, 3>;

/// A thin box around the triangles, whose frame has its origin on one of them, near the middle.
///
/// A patch of a smooth surface fills an axis-aligned box to a depth like its width, but a box that
/// is turned with it only to a depth like the square of that. Deep inside a solid, where much of
/// the surface is nearly equally far, this decides how many boxes a search must open.
math::OrientedBox<float> fit_box(std::span<const FloatTriangle> triangles);

}  // namespace headrace::mesh
