#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::readers {

using mesh::Index;

/// Triangulates polygons by ear clipping (Meisters, "Polygons Have Ears", 1975). They may be
/// concave, not quite flat, or have holes that are bridged to the outline by an edge run both ways.
class Triangulator {
 public:
  explicit Triangulator(std::span<const Point> vertices) : vertices_(vertices) {}

  /// Replaces the fan (0, 1, 2), (0, 2, 3)... of a polygon by as many triangles that stay within
  /// it. A strictly convex polygon keeps its fan. False if the work passed its budget.
  bool recut(std::span<Face> fan);

 private:
  struct Corner {
    double x, y;
    Index vertex, before, after;
    bool clipped;
  };

  void project(std::span<const Face> fan);
  double turn_at(Index corner) const;
  bool is_ear(Index corner, double least_turn);

  std::span<const Point> vertices_;
  std::vector<Corner> corners_;
  /// The corners that were not convex, by x. Only these can lie within an ear.
  std::vector<Index> blockers_;
  /// Ear tests left: a few seconds' worth, and more for each corner, so only a tangle runs out.
  std::int64_t budget_ = 200'000'000;
};

}  // namespace headrace::readers
