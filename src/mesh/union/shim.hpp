#pragma once

#include <optional>
#include <vector>

#include "mesh/polygon.hpp"

namespace headrace::mesh {

/// A prism that fills a gap between two solids which is too narrow to count.
struct Shim {
  /// Absent unless the faces look at each other across a gap of no more than `tolerance`.
  static std::optional<Shim> between(const Triangle& face, const Triangle& other, double tolerance);

  /// Appends its closed surface, wound outward.
  void add_to(std::vector<Point>& vertices, std::vector<Face>& faces) const;

  /// Corner for corner, both wound to face the way from the top to the bottom.
  Polygon top, bottom;
};

}  // namespace headrace::mesh
