#pragma once

#include <optional>
#include <string>
#include <vector>

#include "headrace/shape.hpp"
#include "picture/chart.hpp"
#include "picture/cloud.hpp"

namespace headrace::picture {

/// The plane through `position` on the axis `normal`. Flat points lie in the plane z = 0.
struct Cut {
  int normal = 2;
  double position = 0;

  int across() const { return normal == 0 ? 1 : 0; }
  int up() const { return normal == 2 ? 1 : 2; }
  Vec3d point(double along_across, double along_up) const;
  double height_of(const Vec3d& point) const { return point[normal] - position; }
};

/// A piece of the boundary that has a colour of its own.
struct ColoredPart {
  Panel::Swatch swatch;
  /// The names of the shape's parts. An empty list stands for the whole boundary.
  std::vector<std::string> names;
};

/// What a picture shows: the points, their shape, and the plane that cuts them.
struct Subject {
  Subject(const Batch& columns, const std::optional<Shape>& their_shape);

  /// The shape's signed distance at `positions`. Empty if there is no shape or it has no field.
  std::vector<double> field_at(const std::vector<Vec3d>& positions) const;
  /// Evenly spread points on `part`, and its area, which in 2-D is a length.
  std::pair<std::vector<CloudPoint>, double> boundary_of(const ColoredPart& part,
                                                         std::int64_t count,
                                                         std::uint64_t seed = 0) const;
  double boundary_area(const ColoredPart& part = {}) const { return boundary_of(part, 16).second; }
  /// The shape's parts, grouped until their colours can be told apart.
  std::vector<ColoredPart> colored_parts() const;
  /// As in "x −1 to 1   y 0 to 2".
  std::string ranges_text(const Extent& of) const;

  Cloud cloud;
  /// The shape, with any varying parameters fixed at typical values.
  std::optional<Shape> shape;
  /// The end of a title, such as " for r = 0.25". Empty if no parameter varies.
  std::string parameters_text;
  /// The shape's bounding box, if there is a shape.
  Extent shape_extent;
  /// A bounding box of the points and the shape, with a positive size along every axis.
  Extent extent;
  Cut cut;
};

}  // namespace headrace::picture
