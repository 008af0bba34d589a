#include "picture/cloud.hpp"

#include <cmath>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/key.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "base/visit_dtype.hpp"

namespace headrace::picture {
namespace {

constexpr std::size_t most_points = 400'000;

/// Finite, and small enough to be squared.
bool drawable(double number) { return std::abs(number) < 1e100; }

/// The column of that name if it has one number in each row, else null.
const Array* scalar_column(const Batch& columns, std::string_view name) {
  const Array* column = columns.find(name);
  return column != nullptr && row_size(*column) == 1 ? column : nullptr;
}

/// A null column reads as zeros.
double number_at(const Array* column, std::size_t row) {
  if (column == nullptr) return 0;
  return visit_dtype(column->dtype(), [&]<class T>(T) {
    return static_cast<double>(static_cast<const T*>(column->data())[row]);
  });
}

Vec3d vector_at(const std::array<const Array*, 3>& axes, std::size_t row) {
  return {number_at(axes[0], row), number_at(axes[1], row), number_at(axes[2], row)};
}

/// The column that colours the points: sdf, else a column of the user's own, else a component of
/// the normal, else the part, else a coordinate.
std::string value_name_for(const Batch& columns, const std::string& last_axis) {
  std::vector<std::string> candidates{"sdf"};
  for (const std::string& name : columns.names()) {
    const bool is_closest = is_one_of(name, {"closest_x", "closest_y", "closest_z"});
    const bool is_vector = name.starts_with("normal_") || is_closest;
    if (is_coordinate(name) || is_vector || is_one_of(name, {"area", "part", "face"})) continue;
    candidates.push_back(name);
  }
  candidates.insert(candidates.end(), {"normal_" + last_axis, "part"});
  for (const std::string& name : candidates) {
    if (scalar_column(columns, name) != nullptr) return name;
  }
  return last_axis;
}

}  // namespace

Cloud cloud_of(const Batch& columns) {
  Cloud cloud;
  for (const int axis : coordinate_axes(columns)) cloud.axis_names.emplace_back(axis_names[axis]);
  cloud.value_name = value_name_for(columns, cloud.axis_names.back());
  cloud.has_normals = scalar_column(columns, "normal_" + cloud.axis_names.back()) != nullptr;
  std::array<const Array*, 3> positions{}, directions{};
  for (int axis = 0; axis < cloud.dims(); ++axis) {
    const std::string& name = cloud.axis_names[axis];
    positions[axis] = scalar_column(columns, name);
    directions[axis] = scalar_column(columns, (cloud.has_normals ? "normal_" : "sdf__") + name);
  }
  const double outward_sign = cloud.has_normals ? 1 : -1;
  const Array* values = scalar_column(columns, cloud.value_name);
  const Array* areas = scalar_column(columns, "area");
  if (cloud.value_name.starts_with("normal_")) cloud.values = {-1, 1};

  const std::size_t rows = row_count(columns);
  cloud.points.resize(std::min(rows, most_points));
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 65536 == 0) report_progress("drawing", static_cast<double>(row) / rows);
    const Vec3d position = vector_at(positions, row);
    if (!drawable(position.x) || !drawable(position.y) || !drawable(position.z)) continue;
    for (int axis = 0; axis < 3; ++axis) cloud.extent[axis].include(position[axis]);
    cloud.total_area += number_at(areas, row);
    const double value = number_at(values, row);
    if (drawable(value)) cloud.values.include(value);

    // Fisher and Yates's shuffle from the inside out, keeping only the front of the result.
    const std::size_t last = cloud.count++;
    const std::size_t slot = Key(row).bits() % cloud.count;
    if (slot >= cloud.points.size()) continue;
    if (last < cloud.points.size()) cloud.points[last] = cloud.points[slot];
    const Vec3d direction = vector_at(directions, row) * outward_sign;
    const Vec3d outward = drawable(length(direction)) ? normalized(direction, Vec3d{}) : Vec3d{};
    cloud.points[slot] = {position, outward, value};
  }
  if (cloud.count == 0) fail("there is no point with finite coordinates to draw");
  cloud.points.resize(std::min(cloud.count, most_points));
  return cloud;
}

}  // namespace headrace::picture
