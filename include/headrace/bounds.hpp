#pragma once

#include <array>
#include <optional>

namespace headrace {

using Point = std::array<double, 3>;

/// An axis-aligned bounding box (AABB). Axes that a shape does not have run from 0 to 0.
struct Bounds {
  Point low{};
  Point high{};

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

/// The low and high end of each axis. An axis that is absent keeps a shape's own range.
using AxisRanges = std::array<std::optional<std::array<double, 2>>, 3>;

/// `box` with these ranges in place of its own, or nothing if there are none. Throws InvalidInput
/// for a range past the first `dims` axes.
std::optional<Bounds> narrowed(Bounds box, const AxisRanges& ranges, int dims);

}  // namespace headrace
