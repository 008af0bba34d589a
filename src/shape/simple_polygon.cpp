#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "kernel/crossing.hpp"
#include "math/aabb.hpp"
#include "shape/primitive.hpp"

namespace headrace::shape {
namespace {

using PlanePoint = math::Vec2<double>;

int turn(const PlanePoint& a, const PlanePoint& b, const PlanePoint& c) {
  const double area = kernel::difference_of_products(b.x - a.x, c.y - a.y, b.y - a.y, c.x - a.x);
  return static_cast<int>(area > 0) - static_cast<int>(area < 0);
}

/// Whether two segments meet, given that their spans of x overlap.
bool meet(const PlanePoint& a, const PlanePoint& b, const PlanePoint& c, const PlanePoint& d) {
  return std::max(a.y, b.y) >= std::min(c.y, d.y) && std::max(c.y, d.y) >= std::min(a.y, b.y) &&
         turn(a, b, c) * turn(a, b, d) <= 0 && turn(c, d, a) * turn(c, d, b) <= 0;
}

/// An outline from a formula, such as an aerofoil's, often overshoots by a rounding where it
/// closes.
void join_near_corners(std::vector<PlanePoint>& corners) {
  math::Aabb box;
  for (const auto& [x, y] : corners) box.add({x, y, 0});
  const double tolerance = 1e-13 * box.diagonal() + 0x1p-50 * box.magnitude();
  const auto join = [&](PlanePoint& corner, const PlanePoint& to) {
    const bool is_near = std::hypot(corner.x - to.x, corner.y - to.y) <= tolerance;
    if (is_near) corner = to;
    return is_near;
  };
  for (std::size_t i = 1; i < corners.size(); ++i) join(corners[i], corners[i - 1]);
  for (std::size_t i = corners.size() - 1; i > 0 && join(corners[i], corners[0]);) --i;
}

}  // namespace

std::vector<PlanePoint> simple_polygon(std::vector<PlanePoint> corners) {
  join_near_corners(corners);
  const auto end_of = [&](std::size_t edge) { return corners[(edge + 1) % corners.size()]; };
  std::vector<std::size_t> edges;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (corners[i].x != end_of(i).x || corners[i].y != end_of(i).y) edges.push_back(i);
  }
  const auto left_of = [&](std::size_t i) {
    return std::min(corners[edges[i]].x, end_of(edges[i]).x);
  };
  std::vector<std::size_t> by_left(edges.size());
  std::iota(by_left.begin(), by_left.end(), 0);
  std::ranges::sort(by_left, {}, left_of);

  for (auto one = by_left.begin(); one != by_left.end(); ++one) {
    const double right = std::max(corners[edges[*one]].x, end_of(edges[*one]).x);
    for (auto other = one + 1; other != by_left.end() && left_of(*other) <= right; ++other) {
      const auto [i, j] = std::minmax(*one, *other);
      if (j - i == 1 || j - i == edges.size() - 1) continue;
      if (meet(corners[edges[i]], end_of(edges[i]), corners[edges[j]], end_of(edges[j]))) {
        fail(
            "the polygon crosses itself: edge {} meets edge {}; list its points in order round "
            "the outline",
            edges[i], edges[j]);
      }
    }
  }
  return corners;
}

}  // namespace headrace::shape
