#include "brep/patch.hpp"

#include <optional>

#include "kernel/flat_triangle.hpp"

namespace headrace::brep {
namespace {

using SurfaceKind = Surface::Kind;

/// Of the ellipse with these semi-axes, in the plane z = 0. The point's depth comes as z.
Vec3d foot_on_ellipse(const Vec3d& point, double a, double b) {
  const kernel::Hit2<double> hit = a == b ? kernel::circle_field(point.x, point.y, a)
                                          : kernel::ellipse_field(point.x, point.y, a, b);
  if (a == b) return {a * hit.normal.x, a * hit.normal.y, hit.value};
  return {point.x + hit.value * hit.normal.x, point.y + hit.value * hit.normal.y, hit.value};
}

/// The other local minimum of the distance to that ellipse. It lies across the long axis, and only
/// points within the evolute have it.
std::optional<Vec3d> second_foot_on_ellipse(const Vec3d& point, double a, double b) {
  if (a == b) return std::nullopt;
  // The cosine and the sine of its angle meet p / cosine + q / sine = 1.
  const int along = a > b ? 0 : 1;
  const double major = std::max(a, b);
  const double minor = std::min(a, b);
  const double p = major * std::abs(point[along]) / (major * major - minor * minor);
  const double q = minor * std::abs(point[1 - along]) / (major * major - minor * minor);
  if (p + q >= 1) return std::nullopt;
  const double reach = std::cbrt(p * p) + std::cbrt(q * q);
  if (reach >= 1) return std::nullopt;
  double cosine = 0;
  double above = p > 0 ? std::cbrt(p) / std::sqrt(reach) : 0;
  for (int step = 0; step < 52; ++step) {
    const double middle = (cosine + above) / 2;
    (p > middle * (1 - q / std::sqrt(1 - middle * middle)) ? cosine : above) = middle;
  }
  Vec3d foot{};
  foot[along] = major * cosine * kernel::sign_of(point[along]);
  foot[1 - along] = -minor * std::sqrt(1 - cosine * cosine) * kernel::sign_of(point[1 - along]);
  return foot;
}

/// The local point of a torus in the meridian `out`, from a point in its tube's own axes.
Vec3d from_tube(const Surface& torus, const Vec3d& out, const Vec3d& own) {
  const auto [r, z] = torus.out_of_tube(own);
  return out * (torus.a + r) + Vec3d{0, 0, z};
}

Vec3d foot_on_torus(const Surface& torus, const Vec3d& local) {
  const Vec3d out = away_from_axis(local);
  const Vec3d own = torus.into_tube(dot(local, out) - torus.a, local.z);
  const Vec3d foot = from_tube(torus, out, foot_on_ellipse(own, torus.b, torus.c));
  if (dot(foot, out) >= 0 || torus.a == 0 || !torus.is_spindle()) return foot;
  return {0, 0, torus.pole_height() * kernel::sign_of(local.z)};
}

Vec3d foot_on_plane(const Patch& patch, const Vec3d& point) {
  const auto& [surface, low, high, outline, label, hole] = patch;
  if (outline == Patch::Outline::box) return min(max(point, low), high);
  if (outline == Patch::Outline::ellipse) {
    if (point.x * point.x + point.y * point.y < hole * hole) return away_from_axis(point) * hole;
    const Vec3d rim = foot_on_ellipse(point, high.x, high.y);
    return rim.z > 0 ? Vec3d{point.x, point.y, 0} : Vec3d{rim.x, rim.y, 0};
  }
  const auto scale_of = [&](double foot) { return 1 / (foot * foot + high.y * high.y); };
  const kernel::FlatTriangle<double> flat{{},     -low.x,          high.x,
                                          high.y, scale_of(low.x), scale_of(high.x)};
  return point - kernel::local_offset_from(flat, point);
}

/// A local point of a curved patch, from two numbers between 0 and 1.
Vec3d point_on_curved(const Patch& patch, double u, double v) {
  const Surface& surface = patch.surface;
  const auto [kind, a, b] = std::tuple(surface.kind, surface.a, surface.b);
  const auto [x, y] = math::on_unit_circle(u);
  const double z = std::lerp(patch.low.z, patch.high.z, v);
  if (kind == SurfaceKind::cylinder) return {a * x, b * y, z};
  if (kind == SurfaceKind::cone) return {a * (1 - z / b) * x, a * (1 - z / b) * y, z};
  const auto [out, up] =
      math::on_unit_circle(surface.is_spindle() ? (v - 0.5) * surface.half_angle() / math::pi : v);
  if (kind == SurfaceKind::sphere) return Vec3d{out * x, out * y, up} * a;
  const auto [reach, lean, rise] = surface.tube();
  return {(a + reach * out) * x, (a + reach * out) * y, lean * out + rise * up};
}

/// The local box of a patch, cut off where it is endless.
math::Aabb finite_box(const Patch& patch, double size) {
  const Vec3d most{size, size, size};
  return {max(patch.low, -most), min(patch.high, most)};
}

}  // namespace

Patch Patch::of(const math::Triangle& t) {
  const auto flat = kernel::flatten<double>({}, t.b - t.a, t.c - t.a, 0);
  const auto& [x, y, z] = flat.frame.axes;
  return {{SurfaceKind::plane, t.a - flat.frame.vector_out(flat.frame.offset), {x, y, z}},
          {-flat.left, 0, 0},
          {flat.right, flat.height, 0},
          Outline::triangle};
}

Vec3d Patch::foot_of(const Vec3d& local) const {
  const auto [kind, a, b] = std::tuple(surface.kind, surface.a, surface.b);
  if (kind == SurfaceKind::plane) return foot_on_plane(*this, local);
  if (kind == SurfaceKind::sphere) return normalized(local, {1, 0, 0}) * a;
  if (kind == SurfaceKind::cylinder) {
    const Vec3d around = foot_on_ellipse(local, a, b);
    return {around.x, around.y, std::clamp(local.z, low.z, high.z)};
  }
  if (kind == SurfaceKind::torus) return foot_on_torus(surface, local);
  const Vec3d out = away_from_axis(local);
  const Vec3d slant{-a * out.x, -a * out.y, b};
  const double along = dot(local - out * a, slant) / (a * a + b * b);
  return out * a + slant * (along > 0 ? std::min(along, high.z / b) : 0);
}

void Patch::for_other_feet(const Vec3d& local, double tolerance,
                           FunctionRef<void(const Vec3d&)> visit) const {
  if (surface.kind == SurfaceKind::cylinder) {
    if (const auto foot = second_foot_on_ellipse(local, surface.a, surface.b))
      visit({foot->x, foot->y, std::clamp(local.z, low.z, high.z)});
  }
  if (surface.kind != SurfaceKind::torus) return;
  const Vec3d out = away_from_axis(local);
  const Vec3d own = surface.into_tube(dot(local, out) - surface.a, local.z);
  if (const auto foot = second_foot_on_ellipse(own, surface.b, surface.c))
    visit(from_tube(surface, out, *foot));
  if (surface.is_spindle()) {
    for (const double side : {-1, 1}) visit({0, 0, side * surface.pole_height()});
  } else if (const auto tube = surface.tube(); surface.a - tube.reach <= 64 * tolerance) {
    // Two spikes meet in the middle of such a torus, and a cut there leaves a tip but no seam. The
    // more slanting the cut, the farther out a point is clear of it.
    for (const double height : {-2, 2, -8, 8, -64, 64})
      visit(foot_of({0, 0, height * tolerance - tube.lean}));
  }
}

Ball Patch::ball() const {
  const double radius = length(high - low) / 2;
  return {radius < HUGE_VAL ? surface.point_out((low + high) * 0.5) : surface.origin, radius};
}

math::Aabb Patch::bounds() const {
  math::Aabb box{surface.origin, surface.origin};
  if (outline == Outline::triangle) {
    for (int i = 0; i < 3; ++i) box.add(corner(i));
    return box;
  }
  for (int own = 0; own < 3; ++own) {
    for (int axis = 0; axis < 3; ++axis) {
      const double weight = surface.axes[own][axis];
      if (weight == 0) continue;
      box.low[axis] += weight * (weight > 0 ? low : high)[own];
      box.high[axis] += weight * (weight > 0 ? high : low)[own];
    }
  }
  return box;
}

Vec3d Patch::generic_point(double size) const {
  constexpr double u = 0.4371593;
  constexpr double v = 0.3829417;
  if (!surface.is_flat()) return surface.point_out(point_on_curved(*this, u, v));
  if (hole > 0) return generic_point_from(surface.point_out({u, v, 0}), size);
  const math::Aabb box = finite_box(*this, size);
  const double narrowing = outline == Outline::triangle ? 1 - v : 1;
  return surface.point_out(
      {std::lerp(box.low.x, box.high.x, u) * narrowing, std::lerp(box.low.y, box.high.y, v), 0});
}

Vec3d Patch::generic_point_from(const Vec3d& from, double size) const {
  if (hole == 0) return generic_point(size);
  const Vec3d out = away_from_axis(surface.point_in(from));
  const double width = high.x - hole;
  return surface.point_out(out * (hole + 0.4371593 * width) +
                           Vec3d{-out.y, out.x, 0} * (0.1829417 * width));
}

bool Patch::lies_on(const Surface& other, double tolerance, double size) const {
  const auto is_on = [&](const Vec3d& point) {
    return std::abs(other.equation(point)) <= tolerance;
  };
  if (outline == Outline::triangle) return is_on(corner(0)) && is_on(corner(1)) && is_on(corner(2));
  // More points than any of the curved surfaces has degrees of freedom.
  for (int i = 0; i < (surface.is_flat() ? 4 : 9); ++i) {
    const Vec3d local = surface.is_flat() ? finite_box(*this, size).corner(i)
                                          : point_on_curved(*this, 0.382 * i, i / 8.3);
    if (!is_on(surface.point_out(local))) return false;
  }
  return true;
}

void Patch::for_border_surfaces(FunctionRef<void(const Surface&)> visit) const {
  if (surface.kind == SurfaceKind::sphere || surface.kind == SurfaceKind::torus) return;
  const auto& [x, y, z] = surface.axes;
  if (outline == Outline::ellipse) {
    if (hole > 0) visit({SurfaceKind::cylinder, surface.origin, {x, y, z}, hole, hole});
    return visit({SurfaceKind::cylinder, surface.origin, {x, y, z}, high.x, high.y});
  }
  if (outline == Outline::triangle) {
    visit({SurfaceKind::plane, surface.origin, {z, x, y}});
    for (const double foot : {low.x, high.x}) {
      visit(Surface::plane(corner(2), normalized(x * high.y + y * foot, x)));
    }
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if ((axis == 2) == surface.is_flat()) continue;
    const Vec3d& across = surface.axes[axis];
    for (const double limit : {low[axis], high[axis]}) {
      if (std::abs(limit) == HUGE_VAL) continue;
      visit({SurfaceKind::plane,
             surface.origin + across * limit,
             {surface.axes[(axis + 1) % 3], surface.axes[(axis + 2) % 3], across}});
    }
  }
}

Vec3d Patch::corner(int i) const {
  return surface.point_out(i == 2 ? Vec3d{0, high.y, 0} : Vec3d{i == 0 ? low.x : high.x, 0, 0});
}

}  // namespace headrace::brep
