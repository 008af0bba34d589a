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

/// Reads a number from each row of a column, or zeros if there is no such column.
class Reader {
 public:
  Reader() = default;
  Reader(const Batch& columns, std::string_view name) : column_(columns.find(name)) {
    if (column_ != nullptr && row_size(*column_) != 1) column_ = nullptr;
  }

  explicit operator bool() const { return column_ != nullptr; }
  double operator[](std::size_t row) const {
    if (column_ == nullptr) return 0;
    return visit_dtype(column_->dtype(), [&]<class T>(T) {
      return static_cast<double>(static_cast<const T*>(column_->data())[row]);
    });
  }

 private:
  const Array* column_ = nullptr;
};

/// Reads the columns that are named `prefix` and then an axis.
struct VectorReader {
  VectorReader(const Batch& columns, const std::string& prefix, const Cloud& cloud) {
    for (int axis = 0; axis < cloud.dims(); ++axis) {
      axes[axis] = Reader(columns, prefix + cloud.axis_names[axis]);
    }
  }
  Vec3d operator[](std::size_t row) const { return {axes[0][row], axes[1][row], axes[2][row]}; }

  std::array<Reader, 3> axes;
};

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
    if (Reader(columns, name)) return name;
  }
  return last_axis;
}

}  // namespace

Cloud cloud_of(const Batch& columns) {
  Cloud cloud;
  for (const int axis : coordinate_axes(columns)) cloud.axis_names.emplace_back(axis_names[axis]);
  cloud.value_name = value_name_for(columns, cloud.axis_names.back());
  cloud.has_normals = static_cast<bool>(Reader(columns, "normal_" + cloud.axis_names.back()));
  const VectorReader positions(columns, "", cloud);
  const VectorReader directions(columns, cloud.has_normals ? "normal_" : "sdf__", cloud);
  const double outward_sign = cloud.has_normals ? 1 : -1;
  const Reader values(columns, cloud.value_name);
  const Reader areas(columns, "area");
  if (cloud.value_name.starts_with("normal_")) cloud.values = {-1, 1};

  const std::size_t rows = row_count(columns);
  cloud.points.resize(std::min(rows, most_points));
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 65536 == 0) report_progress("drawing", static_cast<double>(row) / rows);
    const Vec3d position = positions[row];
    if (!drawable(position.x) || !drawable(position.y) || !drawable(position.z)) continue;
    for (int axis = 0; axis < 3; ++axis) cloud.extent[axis].include(position[axis]);
    cloud.total_area += areas[row];
    const double value = values[row];
    if (drawable(value)) cloud.values.include(value);

    // Fisher and Yates's shuffle from the inside out, keeping only the front of the result.
    const std::size_t last = cloud.count++;
    const std::size_t slot = Key(row).bits() % cloud.count;
    if (slot >= cloud.points.size()) continue;
    if (last < cloud.points.size()) cloud.points[last] = cloud.points[slot];
    const Vec3d direction = directions[row] * outward_sign;
    const Vec3d outward = drawable(length(direction)) ? normalized(direction, Vec3d{}) : Vec3d{};
    cloud.points[slot] = {position, outward, value};
  }
  if (cloud.count == 0) fail("there is no point with finite coordinates to draw");
  cloud.points.resize(std::min(cloud.count, most_points));
  return cloud;
}

}  // namespace headrace::picture
