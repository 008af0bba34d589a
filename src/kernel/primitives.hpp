#pragma once

#include <cstdint>

#include "math/circle.hpp"
#include "math/vec3.hpp"

// True signed distances, positive inside, with their gradients. Where the gradient has no one
// value, as on an axis of symmetry, it takes one of its limits.

namespace headrace::kernel {

template <class Real>
struct Field {
  Real value;
  Vec3<Real> gradient;
};

/// In a plane.
template <class Real>
struct Field2 {
  Real value;
  Vec2<Real> gradient;
};

template <class Real>
HEADRACE_KERNEL Real sign_of(Real x) {
  return select(x < Real(0), Real(-1), Real(1));
}

/// The product of two regions in planes at right angles, given how deep a point is in each.
/// The gradient's components are the weights of theirs.
template <class Real>
HEADRACE_KERNEL Field2<Real> product_field(Real a, Real b) {
  const Real out_a = max(-a, Real(0));
  const Real out_b = max(-b, Real(0));
  const Real distance = sqrt(mul_add(out_a, out_a, out_b * out_b));
  const Real inverse = Real(1) / distance;
  const auto outside = distance > Real(0);
  const Real a_is_nearer = select(a <= b, Real(1), Real(0));
  return {select(outside, -distance, min(a, b)),
          {select(outside, out_a * inverse, a_is_nearer),
           select(outside, out_b * inverse, Real(1) - a_is_nearer)}};
}

/// Limits may be infinite, which gives strips, ducts and half-spaces.
template <class Real>
HEADRACE_KERNEL Field<Real> box_field(const Vec3<Real>& p, const Vec3<Real>& low,
                                      const Vec3<Real>& high) {
  const Vec3<Real> zero{Real(0), Real(0), Real(0)};
  const Vec3<Real> above = p - low;
  const Vec3<Real> below = high - p;
  const Vec3<Real> depth = min(above, below);
  const Vec3<Real> out = max(-depth, zero);
  const Real distance = length(out);
  const Real least = min(depth.x, min(depth.y, depth.z));

  const Real is_x = select(depth.x == least, Real(1), Real(0));
  const Real is_y = select(depth.y == least, Real(1) - is_x, Real(0));
  const auto outside = distance > Real(0);
  const Vec3<Real> weight =
      select(outside, out * (Real(1) / distance), {is_x, is_y, Real(1) - is_x - is_y});
  return {select(outside, -distance, least),
          {select(above.x < below.x, weight.x, -weight.x),
           select(above.y < below.y, weight.y, -weight.y),
           select(above.z < below.z, weight.z, -weight.z)}};
}

template <class Real>
HEADRACE_KERNEL Field<Real> sphere_field(const Vec3<Real>& p, Real radius) {
  return {radius - length(p), -normalized(p, {Real(1), Real(0), Real(0)})};
}

template <class Real>
HEADRACE_KERNEL Field2<Real> circle_field(Real x, Real y, Real radius) {
  const Real norm = sqrt(mul_add(x, x, y * y));
  const Real scale = Real(-1) / norm;
  const auto off_centre = norm > Real(0);
  return {radius - norm,
          {select(off_centre, x * scale, Real(-1)), select(off_centre, y * scale, Real(0))}};
}

template <class Real>
HEADRACE_KERNEL Field2<Real> ellipse_field(Real x, Real y, Real a, Real b) {
  // In one quadrant of an ellipse with semi-axes 1 and `ratio`, the nearest point is
  // (p / (s + c), ratio * q / s) for the s > 0 that puts it on the ellipse.
  const auto upright = a < b;
  const Real major = max(a, b);
  const Real ratio = min(a, b) / major;
  const Real p = abs(select(upright, y, x)) / major;
  const Real across = abs(select(upright, x, y)) / major;
  const Real q = max(ratio * across, Real(1e-30));
  const Real c = Real(1) - ratio * ratio;

  // Near the long axis s spans many magnitudes, so its logarithm is bisected first. From below,
  // Newton's method then converges without overshooting.
  Real s = max(q, p - c);
  Real above = sqrt(mul_add(p, p, q * q));
  for (int step = 0; step < 8; ++step) {
    const Real middle = sqrt(s * above);
    const Real u = p * middle;
    const Real v = q * (middle + c);
    const Real w = middle * (middle + c);
    const auto too_low = mul_add(u, u, v * v) > w * w;
    s = select(too_low, middle, s);
    above = select(too_low, above, middle);
  }
  Real cosine(0);
  Real sine(1);
  for (int step = 0; step < 7; ++step) {
    const Real over_sum = Real(1) / (s + c);
    const Real over_s = Real(1) / s;
    cosine = p * over_sum;
    sine = q * over_s;
    const Real slope = Real(2) * mul_add(cosine * cosine, over_sum, sine * sine * over_s);
    s = clamp(s + mul_add(cosine, cosine, mul_add(sine, sine, Real(-1))) / slope, s, above);
  }

  const Vec2<Real> inward = circle_field(cosine * ratio, sine, Real(0)).gradient;
  const Real depth = mul_add(p - cosine, inward.x, (across - ratio * sine) * inward.y);
  return {depth * major,
          {select(upright, inward.y, inward.x) * sign_of(x),
           select(upright, inward.x, inward.y) * sign_of(y)}};
}

/// `corner(i)` gives a Vec2. `winding` is 1 if they run counter-clockwise, and -1 if not.
template <class Real, class Corner>
HEADRACE_KERNEL Field2<Real> polygon_field(Real x, Real y, int count, const Corner& corner,
                                           Real winding) {
  Real least(HUGE_VAL);
  Real sign(-1);
  Vec2<Real> offset{Real(0), Real(0)};
  Vec2<Real> side{Real(1), Real(0)};
  Real share(0);
  Vec2<Real> from = corner(count - 1);
  for (int i = 0; i < count; ++i) {
    const Vec2<Real> to = corner(i);
    const Vec2<Real> edge{to.x - from.x, to.y - from.y};
    const Vec2<Real> w{x - from.x, y - from.y};
    const Real edge_squared = max(mul_add(edge.x, edge.x, edge.y * edge.y), Real(1e-300));
    const Real t = clamp(mul_add(w.x, edge.x, w.y * edge.y) / edge_squared, Real(0), Real(1));
    const Vec2<Real> gap{mul_add(-t, edge.x, w.x), mul_add(-t, edge.y, w.y)};
    const Real squared = mul_add(gap.x, gap.x, gap.y * gap.y);
    const auto nearer = squared < least;
    least = min(squared, least);
    share = select(nearer, t, share);
    offset = {select(nearer, gap.x, offset.x), select(nearer, gap.y, offset.y)};
    side = {select(nearer, edge.x, side.x), select(nearer, edge.y, side.y)};

    const Real turn = edge.x * w.y - edge.y * w.x;
    const auto rises_past = (from.y <= y) & (y < to.y) & (turn > Real(0));
    const auto falls_past = (to.y <= y) & (y < from.y) & (turn < Real(0));
    sign = select(rises_past | falls_past, -sign, sign);
    from = to;
  }
  // Beside an edge its normal is the slope, and stays so on the edge, where the offset is noise.
  const auto at_corner = (least > Real(0)) & ((share == Real(0)) | (share == Real(1)));
  return {sign * sqrt(least),
          circle_field(select(at_corner, -sign * offset.x, winding * side.y),
                       select(at_corner, -sign * offset.y, -winding * side.x), Real(0))
              .gradient};
}

/// A profile in x and y, drawn out along z. With infinite height it is the 2-D shape itself.
template <class Real>
HEADRACE_KERNEL Field<Real> extruded(const Field2<Real>& profile, Real z, Real half_height) {
  const Field2<Real> both = product_field(profile.value, half_height - abs(z));
  return {both.value,
          {profile.gradient.x * both.gradient.x, profile.gradient.y * both.gradient.x,
           -sign_of(z) * both.gradient.y}};
}

/// `profile(r, z)`, turned about the z axis.
template <class Real, class Profile>
HEADRACE_KERNEL Field<Real> revolved(const Vec3<Real>& p, const Profile& profile) {
  const Field2<Real> toward_axis = circle_field(p.x, p.y, Real(0));
  const Field2<Real> section = profile(-toward_axis.value, p.z);
  return {section.value,
          {-toward_axis.gradient.x * section.gradient.x,
           -toward_axis.gradient.y * section.gradient.x, section.gradient.y}};
}

/// Each takes three coordinates, of a centre or a corner, and then the operands listed here.
enum class Form : std::uint8_t {
  box,      ///< The high corner.
  sphere,   ///< Radius.
  torus,    ///< Radius, radius of the tube.
  cone,     ///< Radius, height.
  circle,   ///< Half height, radius.
  ellipse,  ///< Half height, semi-axes.
  polygon,  ///< Half height, winding, then x and y of each corner.
};

/// `operand(i)` gives a Real.
template <Form form, class Real, class Operand>
HEADRACE_KERNEL Field<Real> primitive_field(const Vec3<Real>& point, int operand_count,
                                            const Operand& operand) {
  const Vec3<Real> first{operand(0), operand(1), operand(2)};
  const Vec3<Real> p = point - first;
  if constexpr (form == Form::box) {
    return box_field(point, first, {operand(3), operand(4), operand(5)});
  } else if constexpr (form == Form::sphere) {
    return sphere_field(p, operand(3));
  } else if constexpr (form == Form::torus) {
    return revolved(p, [&](Real r, Real z) { return circle_field(r - operand(3), z, operand(4)); });
  } else if constexpr (form == Form::cone) {
    const Vec2<Real> corners[] = {
        {-operand(3), Real(0)}, {operand(3), Real(0)}, {Real(0), operand(4)}};
    const auto corner = [&](int i) { return corners[i]; };
    return revolved(p, [&](Real r, Real z) { return polygon_field(r, z, 3, corner, Real(1)); });
  } else if constexpr (form == Form::circle) {
    return extruded(circle_field(p.x, p.y, operand(4)), p.z, operand(3));
  } else if constexpr (form == Form::ellipse) {
    return extruded(ellipse_field(p.x, p.y, operand(4), operand(5)), p.z, operand(3));
  } else {
    const auto corner = [&](int i) { return Vec2<Real>{operand(5 + 2 * i), operand(6 + 2 * i)}; };
    return extruded(polygon_field(p.x, p.y, (operand_count - 5) / 2, corner, operand(4)), p.z,
                    operand(3));
  }
}

}  // namespace headrace::kernel
