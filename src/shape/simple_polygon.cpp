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

math::Aabb box_of(const std::vector<PlanePoint>& corners) {
  math::Aabb box;
  for (const auto& [x, y] : corners) box.add({x, y, 0});
  return box;
}

/// An outline from a formula, such as an aerofoil's, often overshoots by a rounding where it
/// closes.
void join_near_corners(std::vector<PlanePoint>& corners) {
  const math::Aabb box = box_of(corners);
  const double tolerance = 1e-13 * box.diagonal() + 0x1p-50 * box.magnitude();
  const auto join = [&](PlanePoint& corner, const PlanePoint& to) {
    const bool is_near = std::hypot(corner.x - to.x, corner.y - to.y) <= tolerance;
    if (is_near) corner = to;
    return is_near;
  };
  for (std::size_t i = 1; i < corners.size(); ++i) join(corners[i], corners[i - 1]);
  for (std::size_t i = corners.size() - 1; i > 0 && join(corners[i], corners[0]);) --i;
}

/// Rounding the coordinates of a sharp corner, such as a trailing edge, folds its two sides onto
/// each other. The corners of a short fold move to where the sides part.
void unfold_tips(std::vector<PlanePoint>& corners) {
  const std::size_t count = corners.size();
  const double longest = 0.05 * box_of(corners).diagonal();
  const std::vector<PlanePoint> given = corners;
  const auto apart = [](const PlanePoint& a, const PlanePoint& b) {
    return std::hypot(a.x - b.x, a.y - b.y);
  };
  for (std::size_t tip = 0; tip < count; ++tip) {
    // The corners strictly between these two, counted around the outline, are all at the tip.
    std::size_t before = count + tip - 1;
    std::size_t after = count + tip + 1;
    if (apart(corners[before % count], corners[tip]) == 0) continue;
    PlanePoint place = corners[tip];
    while (after - before < count) {
      const PlanePoint a = corners[before % count];
      const PlanePoint b = corners[after % count];
      if (apart(a, place) == 0) {
        --before;
      } else if (apart(b, place) == 0) {
        ++after;
      } else {
        const PlanePoint& nearer = apart(a, place) < apart(b, place) ? a : b;
        const bool turns_back =
            (a.x - place.x) * (b.x - place.x) + (a.y - place.y) * (b.y - place.y) > 0;
        if (!turns_back || turn(a, place, b) != 0 || apart(nearer, given[tip]) > longest) break;
        place = nearer;
      }
    }
    for (std::size_t i = before + 1; i < after; ++i) corners[i % count] = place;
  }
}

}  // namespace

std::vector<PlanePoint> simple_polygon(std::vector<PlanePoint> corners) {
  join_near_corners(corners);
  unfold_tips(corners);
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
