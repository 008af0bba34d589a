#pragma once

#include "headrace/mesh.hpp"

namespace headrace::accel {

/// The volume that a closed mesh encloses within `box`, exact but for rounding.
double clipped_volume(const Mesh& mesh, const Bounds& box);

}  // namespace headrace::accel
