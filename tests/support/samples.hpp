#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace headrace::test {

inline std::vector<double> column(const Batch& batch, const std::string& name) {
  const Array values = batch.at(name).as(DType::float64);
  return {values.values<double>().begin(), values.values<double>().end()};
}

inline double area_sum(const Batch& batch) {
  const std::vector<double> area = column(batch, "area");
  return area.at(0) * static_cast<double>(area.size());
}

inline double surface_of(const Shape& shape, const BoundaryOptions& options = {}) {
  return area_sum(sample_boundary(shape, 4, options));
}

inline double volume_of(const Shape& shape, const InteriorOptions& options = {}) {
  return area_sum(sample_interior(shape, 4, options));
}

/// The columns `prefix` + x, y and z, as far as the batch has them.
inline std::vector<Point> vectors(const Batch& batch, const std::string& prefix = "") {
  std::vector<Point> result(batch.at("x").size());
  for (int axis = 0; axis < 3 && batch.find(prefix + "xyz"[axis]) != nullptr; ++axis) {
    const std::vector<double> values = column(batch, prefix + "xyz"[axis]);
    for (std::size_t i = 0; i < values.size(); ++i) result[i][axis] = values[i];
  }
  return result;
}

inline Array array_of(const std::vector<Point>& points, int dims = 3) {
  std::vector<double> flat;
  for (const Point& point : points) flat.insert(flat.end(), point.begin(), point.begin() + dims);
  return Array::copy_of<double>(flat, {std::ssize(points), dims});
}

inline std::vector<double> sdf_at(const Shape& shape, const std::vector<Point>& points) {
  const Array sdf = signed_distance(shape, array_of(points, shape.dims())).sdf;
  return {sdf.values<double>().begin(), sdf.values<double>().end()};
}

inline std::vector<bool> inside(const Shape& shape, const std::vector<Point>& points) {
  const Array flags = contains(shape, array_of(points, shape.dims()));
  return {flags.values<bool>().begin(), flags.values<bool>().end()};
}

inline bool same_bits(const Batch& a, const Batch& b) {
  return std::ranges::equal(a, b, [](const Batch::Entry& p, const Batch::Entry& q) {
    return p.name == q.name && p.array.size_bytes() == q.array.size_bytes() &&
           std::memcmp(p.array.data(), q.array.data(), p.array.size_bytes()) == 0;
  });
}

}  // namespace headrace::test
