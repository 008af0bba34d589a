#pragma once

#include "shape/flat_csg.hpp"

namespace headrace::shape {

/// Where an instance lies, in every row.
struct LeafBounds {
  /// Tight around its boundary, over the space's scenarios. It is empty for a gate.
  math::Aabb boundary;
  /// Holds its inside too, and so may be infinite.
  math::Aabb solid = math::Aabb::everything();
  /// How far to grow those boxes to be safe, for the tolerance and for extremes that the scenarios
  /// miss.
  double margin = 0;
};

/// All but the margin. Throws InvalidInput if the boundary is not finite.
LeafBounds bounds_of(const Instance& instance, const kernel::Leaf& compiled,
                     const ParameterSpace& space);

}  // namespace headrace::shape
