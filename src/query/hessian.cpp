#include <algorithm>
#include <cmath>

#include "headrace/distance.hpp"
#include "query/arguments.hpp"

namespace headrace {

Array distance_hessian(const Shape& shape, const Array& points, const DistanceOptions& options) {
  const Array moved = points.to_host().as(DType::float64).copy();
  const auto gradient_at_moved = [&] {
    return signed_distance(shape, moved, {true, options.parameters, {}, options.parts}).gradient;
  };
  const Array at_points = gradient_at_moved();
  const std::size_t dims = shape.dims(), count = moved.size() / dims;
  const double size =
      query::GivenParameters(shape, options.parameters, static_cast<std::int64_t>(count))
          .shape->bounds()
          .diagonal();

  Array::Extents extents = points.shape();
  extents.push_back(shape.dims());
  const Array hessian(DType::float64, extents);
  const std::span places = moved.values<double>();
  std::vector<double> own(count), steps(count);
  for (std::size_t axis = 0; axis < dims; ++axis) {
    for (std::size_t i = 0; i < count; ++i) {
      own[i] = places[i * dims + axis];
      const double step =
          std::max(std::isnormal(size) ? 1e-6 * size : 1e-6, 1e-12 * std::abs(own[i]));
      steps[i] = (own[i] + step) - own[i];
    }
    const auto gradient_at = [&](double sign) {
      for (std::size_t i = 0; i < count; ++i) places[i * dims + axis] = own[i] + sign * steps[i];
      Array gradient = gradient_at_moved();
      for (std::size_t i = 0; i < count; ++i) places[i * dims + axis] = own[i];
      return gradient;
    };
    const Array before = gradient_at(-1), after = gradient_at(1);
    const std::span low = before.values<double>(), middle = at_points.values<double>(),
                    high = after.values<double>(), out = hessian.values<double>();
    for (std::size_t i = 0; i < count; ++i) {
      math::Vec3d backward{}, forward{};
      for (int k = 0; k < shape.dims(); ++k) {
        backward[k] = middle[i * dims + k] - low[i * dims + k];
        forward[k] = high[i * dims + k] - middle[i * dims + k];
      }
      // The gradient jumps at the medial axis. If the two sides disagree, the larger has crossed
      // it.
      const math::Vec3d smaller = length(backward) < length(forward) ? backward : forward;
      const math::Vec3d change = length(forward - backward) <= 0.1 * length(smaller)
                                     ? (forward + backward) * 0.5
                                     : smaller;
      for (int k = 0; k < shape.dims(); ++k)
        out[(i * dims + k) * dims + axis] = change[k] / steps[i];
    }
  }
  return hessian.as(points.dtype());
}

}  // namespace headrace
