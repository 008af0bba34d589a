#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "math/circle.hpp"
#include "math/frame.hpp"

namespace headrace::brep {

using math::Vec3d;

/// The unit vector from the z axis toward a local point.
inline Vec3d away_from_axis(const Vec3d& local) {
  return normalized(Vec3d{local.x, local.y, 0}, {1, 0, 0});
}

/// An unbounded surface, in a frame of its own.
struct Surface {
  enum class Kind : std::uint8_t {
    plane,     ///< z = 0, facing up.
    sphere,    ///< Of radius a.
    cylinder,  ///< Along z, with the semi-axes a and b.
    cone,      ///< Of radius a at z = 0, with its apex at z = b.
    torus,     ///< About z, of radius a, with a tube of the semi-axes b, along `tilt`, and c.
  };

  /// A torus's tube, whose point at an angle has the radius a + reach * cosine, and the height
  /// lean * cosine + rise * sine.
  struct Tube {
    double reach, lean, rise;
  };

  static Surface plane(const Vec3d& point, const Vec3d& unit_normal) {
    const Vec3d x = perpendicular(unit_normal);
    return {Kind::plane, point, {x, cross(unit_normal, x), unit_normal}};
  }

  bool is_flat() const { return kind == Kind::plane; }

  Tube tube() const {
    if (b == c) return {b, 0, b};
    const double reach = std::hypot(b * tilt.x, c * tilt.y);
    return {reach, (b - c) * (b + c) * tilt.x * tilt.y / reach, b * c / reach};
  }
  /// Whether it is a torus whose tube the axis cuts. What lies beyond the axis is then no part of
  /// it.
  bool is_spindle() const { return kind == Kind::torus && a < tube().reach * (1 - 0x1p-38); }
  /// The angles of a spindle's tube run this far either way.
  double half_angle() const { return std::acos(std::clamp(-a / tube().reach, -1.0, 1.0)); }
  /// A spindle meets its axis this far above and below its origin.
  double pole_height() const { return tube().rise * std::sin(half_angle()); }
  /// A vector of a torus's meridian along the tube's own axes, and back.
  Vec3d into_tube(double r, double z) const {
    return {r * tilt.x + z * tilt.y, z * tilt.x - r * tilt.y, 0};
  }
  math::Vec2<double> out_of_tube(const Vec3d& v) const {
    return {v.x * tilt.x - v.y * tilt.y, v.x * tilt.y + v.y * tilt.x};
  }

  Vec3d vector_in(const Vec3d& v) const {
    return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)};
  }
  Vec3d vector_out(const Vec3d& v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  Vec3d point_in(const Vec3d& point) const { return vector_in(point - origin); }
  Vec3d point_out(const Vec3d& local) const { return origin + vector_out(local); }

  /// The implicit equation at the local point (x, y, z) / w, times a power of w. Near the surface
  /// it is about the distance, and positive outside. A Number is a double, a Polynomial or a Jet.
  template <class Number>
  Number equation(const Number& x, const Number& y, const Number& z, const Number& w) const {
    switch (kind) {
      case Kind::plane:
        return z;
      case Kind::sphere:
        return (x * x + y * y + z * z - w * w * (a * a)) * (0.5 / a);
      case Kind::cylinder:
        return (x * x * (b / a) + y * y * (a / b) - w * w * (a * b)) * (0.5 / std::max(a, b));
      case Kind::cone: {
        const Number radius = w * a - z * (a / b);
        return (x * x + y * y - radius * radius) * (0.5 * b / (a * std::sqrt(a * a + b * b)));
      }
      default:
        return equation_of_torus(x, y, z, w);
    }
  }
  double equation(const Vec3d& point) const {
    const Vec3d local = point_in(point);
    return equation(local.x, local.y, local.z, 1.0);
  }

  /// The outward unit normal at a point of the surface.
  Vec3d normal_at(const Vec3d& point) const {
    if (is_flat()) return axes[2];
    const Vec3d local = point_in(point);
    const Vec3d out = away_from_axis(local);
    Vec3d normal = local;
    if (kind == Kind::cylinder) normal = {local.x * b * b, local.y * a * a, 0};
    if (kind == Kind::cone) normal = {out.x * b, out.y * b, a};
    if (kind == Kind::torus) {
      const Vec3d own = into_tube(dot(local, out) - a, local.z);
      const auto [r, z] = out_of_tube({own.x * (c / b), own.y * (b / c), 0});
      normal = {out.x * r, out.y * r, z};
    }
    return vector_out(normalized(normal, out)) * (is_hollow ? -1.0 : 1.0);
  }

  template <class Number>
  Number equation_of_torus(const Number& x, const Number& y, const Number& z,
                           const Number& w) const {
    // The tube is (r - a + shear z)^2 + squash z^2 = width^2.
    const auto [reach, lean, rise] = tube();
    const double height_squared = lean * lean + rise * rise;
    const double shear = -lean * reach / height_squared;
    const double width_squared = reach * reach * rise * rise / height_squared;
    const double squash = width_squared / height_squared;
    const double scale = 0.5 * std::min(b, c) / width_squared;
    const Number ww = w * w;
    const Number zz = z * z;
    const Number round =
        x * x + y * y + zz * (squash - shear * shear) - ww * (a * a + width_squared);
    if (a == 0) return round * scale;
    // Of the quartic's forms, this one cancels least for a thin tube.
    const Number across = round + z * w * (2 * shear * a);
    const Number centre = w * a - z * shear;
    return (across * across - (ww * width_squared - zz * squash) * (centre * centre) * 4.0) *
           (scale / (4 * std::abs(a) * std::max(a, (a + reach) / 2)));
  }

  Kind kind;
  Vec3d origin;
  Vec3d axes[3];
  double a = 0, b = 0, c = 0;
  math::Vec2<double> tilt{1, 0};
  /// Whether a cylinder or a cone faces its axis.
  bool is_hollow = false;
};

}  // namespace headrace::brep
