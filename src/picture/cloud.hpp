#pragma once

#include <array>
#include <string>
#include <vector>

#include "headrace/batch.hpp"
#include "math/vec3.hpp"
#include "picture/color.hpp"

namespace headrace::picture {

using math::Vec3d;
using Extent = std::array<Range, 3>;

struct CloudPoint {
  Vec3d position{};
  /// The outward unit normal, from the normals or else the gradient of sdf. Zero without either.
  Vec3d outward{};
  double value = 0;
};

/// The point cloud that a picture shows. Its coordinates fill the first `dims()` axes.
struct Cloud {
  /// In random order, so that any leading slice is a fair sample even if the rows were sorted.
  std::vector<CloudPoint> points;
  /// The number of rows with finite coordinates. If it is very large, `points` is a random subset.
  std::size_t count = 0;
  std::vector<std::string> axis_names;
  Extent extent;
  /// The column that colours the points.
  std::string value_name;
  Range values;
  bool has_normals = false;
  /// The sum of the column "area".
  double total_area = 0;

  int dims() const { return static_cast<int>(axis_names.size()); }
  bool has_sdf() const { return value_name == "sdf"; }
  ColorScale color_scale() const { return {values, has_sdf()}; }
};

/// Throws InvalidInput if there is no point to draw.
Cloud cloud_of(const Batch& columns);

}  // namespace headrace::picture
