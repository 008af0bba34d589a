#pragma once

#include <array>

namespace headrace {

using Point = std::array<double, 3>;

/// An axis-aligned bounding box (AABB). Axes that a shape does not have run from 0 to 0.
struct Bounds {
  Point low{};
  Point high{};

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

}  // namespace headrace
