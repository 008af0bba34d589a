#include "accel/box_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace headrace::accel {
namespace {

using math::Vec3d;
using math::Vec3f;

/// Four floats in one register on any processor.
using Quad = float __attribute__((vector_size(16)));

/// The least and greatest projection on each of four directions.
class Projections {
 public:
  Projections(const Vec3f& a, const Vec3f& b, const Vec3f& c, const Vec3f& d)
      : x_{a.x, b.x, c.x, d.x}, y_{a.y, b.y, c.y, d.y}, z_{a.z, b.z, c.z, d.z} {}

  void add(const Vec3f& p) {
    const Quad along = x_ * p.x + y_ * p.y + z_ * p.z;
    low_ = low_ < along ? low_ : along;
    high_ = high_ > along ? high_ : along;
  }
  Vec3f low() const { return {low_[0], low_[1], low_[2]}; }
  Vec3f high() const { return {high_[0], high_[1], high_[2]}; }
  float side(int i) const { return high_[i] - low_[i]; }

 private:
  Quad x_, y_, z_;
  Quad low_ = Quad{} + HUGE_VALF;
  Quad high_ = Quad{} - HUGE_VALF;
};

/// Visits a sample of the triangles that is large enough to choose axes and an origin by.
template <class Visit>
void for_some(std::span<const FloatTriangle> triangles, const Visit& visit) {
  const std::size_t step = triangles.size() / 96 | 1;
  for (std::size_t i = step / 2; i < triangles.size(); i += step) visit(triangles[i]);
}

/// The mean normal, with faces that oppose the others turned round, as in a thin wall.
Vec3d mean_normal(std::span<const FloatTriangle> triangles) {
  Vec3f sum{};
  for_some(triangles, [&](const FloatTriangle& t) {
    const Vec3f normal = cross(t[1] - t[0], t[2] - t[0]);
    sum = mul_add(normal, std::copysign(1.0F, dot(normal, sum)), sum);
  });
  return normalized(math::to_vec3(sum), {0, 0, 1});
}

/// The direction within the plane along which the corners spread most.
Vec3d longest_direction(std::span<const FloatTriangle> triangles, const Vec3d& normal) {
  const Vec3d u = perpendicular(normal);
  const Vec3d v = cross(normal, u);
  double count = 0;
  double sum_x = 0;
  double sum_y = 0;
  double squares_apart = 0;
  double products = 0;
  for_some(triangles, [&](const FloatTriangle& t) {
    for (const Vec3f& corner : {t.a, t.b, t.c}) {
      const Vec3d p = math::to_vec3(corner);
      const double x = dot(p, u);
      const double y = dot(p, v);
      count += 1;
      sum_x += x;
      sum_y += y;
      squares_apart += x * x - y * y;
      products += x * y;
    }
  });
  // (a, b) points at twice the principal axis's angle.
  const double a = squares_apart - (sum_x * sum_x - sum_y * sum_y) / count;
  const double b = 2 * (products - sum_x * sum_y / count);
  const double norm = std::sqrt(a * a + b * b);
  return normalized(a > 0 ? u * (norm + a) + v * b : u * b + v * (norm - a), u);
}

/// Of `start` and that turned by eighths of a half turn, the axis that gives the least rectangle.
Vec3d tightest_direction(std::span<const FloatTriangle> triangles, const Vec3d& normal,
                         const Vec3d& start) {
  constexpr double cosines[] = {1, 0.9238795325112867, 0.7071067811865476, 0.3826834323650898, 0};
  const Vec3d across = cross(normal, start);
  std::array<Vec3d, 4> turned;
  std::array<Vec3f, 4> x;
  std::array<Vec3f, 4> y;
  for (int i = 0; i < 4; ++i) {
    turned[i] = start * cosines[i] + across * cosines[4 - i];
    x[i] = math::to_vec3<float>(turned[i]);
    y[i] = math::to_vec3<float>(cross(normal, turned[i]));
  }
  Projections lengths(x[0], x[1], x[2], x[3]);
  Projections widths(y[0], y[1], y[2], y[3]);
  for_some(triangles, [&](const FloatTriangle& t) {
    for (const Vec3f& corner : {t.a, t.b, t.c}) {
      lengths.add(corner);
      widths.add(corner);
    }
  });
  int best = 0;
  for (int i = 1; i < 4; ++i) {
    if (lengths.side(i) * widths.side(i) < lengths.side(best) * widths.side(best)) best = i;
  }
  return turned[best];
}

Vec3f centroid_nearest(std::span<const FloatTriangle> triangles, const Vec3f& target) {
  Vec3f nearest{};
  float least = HUGE_VALF;
  for_some(triangles, [&](const FloatTriangle& t) {
    const Vec3f centroid = (t[0] + t[1] + t[2]) * (1.0F / 3);
    if (const float squared = dot(centroid - target, centroid - target); squared < least) {
      least = squared;
      nearest = centroid;
    }
  });
  return nearest;
}

}  // namespace

math::OrientedBox<float> fit_box(std::span<const FloatTriangle> triangles) {
  const Vec3d z = mean_normal(triangles);
  const Vec3d x = tightest_direction(triangles, z, longest_direction(triangles, z));
  math::Frame<float> frame{
      {math::to_vec3<float>(x), math::to_vec3<float>(cross(z, x)), math::to_vec3<float>(z)}, {}};

  Projections extent(frame.axes[0], frame.axes[1], frame.axes[2], {});
  for (const FloatTriangle& triangle : triangles) {
    for (const Vec3f& corner : {triangle.a, triangle.b, triangle.c}) extent.add(corner);
  }
  const Vec3f middle = frame.vector_out((extent.low() + extent.high()) * 0.5F);
  frame.set_origin(centroid_nearest(triangles, middle));
  return {frame, extent.low() + frame.offset, extent.high() + frame.offset};
}

}  // namespace headrace::accel
