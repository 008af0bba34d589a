#pragma once

#include <vector>

#include "cells/points.hpp"
#include "cells/topology.hpp"

namespace headrace::cells {

struct Measure {
  /// A cell of no size has the mean of its nodes.
  Vec3d centroid;
  /// The number of vertices, or the length, area or volume. It is never negative.
  double size;
  /// Of a 2-D cell, by its winding: a unit vector, or 0 if it has no area.
  Vec3d normal{};
  /// Of a 3-D cell: its faces look inward.
  bool is_inside_out = false;
};

/// Measures cells whose form is known. Pieces count with their signs, so concave cells are right.
///
/// A warped face of a solid is a fan about the mean of its corners. Neighbours then agree on it,
/// and volumes add up to the domain's. Quadratic cells are cut through their nodes.
class Measurer {
 public:
  explicit Measurer(const Points& points) : points_(points) {}

  Measure operator()(const Cell& cell);

 private:
  // These give the centroid relative to `origin`.
  Measure of_line(const Cell& cell, const Vec3d& origin) const;
  Measure of_surface(const Cell& cell, const Vec3d& origin);
  Measure of_solid(const Cell& cell, const Vec3d& origin);

  const Points& points_;
  FaceLister faces_;
  std::vector<std::uint32_t> outline_;
  std::vector<Vec3d> corners_;
};

}  // namespace headrace::cells
