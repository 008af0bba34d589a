#pragma once

#include <span>
#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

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

  /// Twice the signed area of a, b, c.
  static double turn(const Corner& a, const Corner& b, const Corner& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  }
  static double squared_distance(const Corner& a, const Corner& b) {
    return (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y);
  }

  /// Views the polygon along the axis nearest its normal, so that it runs counter-clockwise.
  void project(std::span<const Face> fan);
  /// The sine of the angle turned, squared but with its sign; 0 beside a repeated corner.
  double turn_at(Index corner) const;
  bool is_ear(Index corner, double least_turn);

  std::span<const Point> vertices_;
  std::vector<Corner> corners_;
  /// The corners that were not convex, by x. Only these can lie within an ear.
  std::vector<Index> blockers_;
  /// Ear tests left: a few seconds' worth, and more for each corner, so only a tangle runs out.
  std::int64_t budget_ = 200'000'000;
};

}  // namespace headrace::mesh
