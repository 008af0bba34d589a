#pragma once

#include <vector>

#include "headrace/shape.hpp"

// Any size may be a formula in parameters. Every primitive's signed distance is exact.
//
// Flat faces across an axis are the parts x_min to z_max, and the rest is the part "side".

namespace headrace {

/// One boundary point with normal +1. Its signed distance is x - point.
Shape point_1d(const Expr& point);
Shape line_1d(const Expr& low, const Expr& high);

/// A segment at constant x, with the normal (1, 0) or (-1, 0). The half-plane behind it is inside.
Shape line(const Coordinates& low, const Coordinates& high, double normal = 1);
/// The walls of a rectangle at least and greatest y. Its inside is unbounded along x.
Shape channel_2d(const Coordinates& low, const Coordinates& high);
Shape rectangle(const Coordinates& low, const Coordinates& high);
Shape circle(const Coordinates& center, const Expr& radius);
/// Isosceles, with the middle of its base at `center` and its apex toward +y.
Shape triangle(const Coordinates& center, const Expr& base, const Expr& height);
/// With the semi-axis `major` along x and `minor` along y. Either may be the longer.
Shape ellipse(const Coordinates& center, const Expr& major, const Expr& minor);
/// In either winding, and perhaps concave. Part edge_i runs from point i to the next.
Shape polygon(const std::vector<Coordinates>& points);

/// A rectangle at constant x, with the normal (1, 0, 0) or (-1, 0, 0). The half-space behind it is
/// inside.
Shape plane(const Coordinates& low, const Coordinates& high, double normal = 1);
/// The four walls of a box along x. Its inside is unbounded along x.
Shape channel(const Coordinates& low, const Coordinates& high);
Shape box(const Coordinates& low, const Coordinates& high);
Shape sphere(const Coordinates& center, const Expr& radius);
/// Along z, with `center` at half its height.
Shape cylinder(const Coordinates& center, const Expr& radius, const Expr& height);
/// Along z, with `center` at half its height, and semi-axes `a` along x and `b` along y.
Shape elliptic_cylinder(const Coordinates& center, const Expr& a, const Expr& b,
                        const Expr& height);
/// About z, with the major radius `radius` and the minor radius `radius_tube`.
Shape torus(const Coordinates& center, const Expr& radius, const Expr& radius_tube);
/// With the middle of its base at `center` and its apex toward +z.
Shape cone(const Coordinates& center, const Expr& radius, const Expr& height);
/// Equilateral, along z, with its centroid at `center` and one face toward -y.
Shape triangular_prism(const Coordinates& center, const Expr& side, const Expr& height);
/// `triangle`, extruded along z by half of `height_prism` each way.
Shape iso_triangular_prism(const Coordinates& center, const Expr& base, const Expr& height,
                           const Expr& height_prism);
/// Regular, with circumradius `radius`, its apex toward +z and a base corner toward +x.
Shape tetrahedron(const Coordinates& center, const Expr& radius);

/// The union of many boxes.
Shape boxes(const std::vector<Bounds>& bounds);

}  // namespace headrace
