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
  /// The parts that it is made of; all if empty.
  std::vector<std::string> names;
};

/// What a picture is of.
struct Subject {
  Subject(const Batch& columns, const std::optional<Shape>& their_shape);

  /// The shape's signed distance at `positions`. Empty if there is no shape or it has no field.
  std::vector<double> field_at(const std::vector<Vec3d>& positions) const;
  /// Evenly spread points on a piece of the shape, and the measure of that piece.
  std::pair<std::vector<CloudPoint>, double> boundary_of(const ColoredPart& part,
                                                         std::int64_t count,
                                                         std::uint64_t seed = 0) const;
  double boundary_area(const ColoredPart& part = {}) const { return boundary_of(part, 16).second; }
  /// Few enough to tell apart.
  std::vector<ColoredPart> colored_parts() const;
  /// As in "x −1 to 1   y 0 to 2".
  std::string ranges_text(const Extent& of) const;

  Cloud cloud;
  /// In one typical form, if its parameters vary.
  std::optional<Shape> shape;
  /// As in " for r = 0.25", to end a title with. Empty if the shape has only the one form.
  std::string form_text;
  /// That of the shape, if there is one.
  Extent shape_extent;
  /// Holds the points and the shape, and has some size along every axis.
  Extent extent;
  Cut cut;
};

}  // namespace headrace::picture
