#include "headrace/primitives.hpp"

#include <cmath>
#include <numbers>

#include "headrace/errors.hpp"
#include "math/vec3.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"

namespace headrace::test {
namespace {

using math::to_vec3;
using math::Vec3d;
using std::numbers::pi;

struct Known {
  const char* name;
  Shape shape;
  double volume, surface;
};

std::vector<Known> known_primitives() {
  const Coordinates c{1, -2, 3};
  const double ellipse_rim = 16 * std::comp_ellint_2(std::sqrt(15) / 4);
  const double root3 = std::sqrt(3);
  return {
      {"line_1d", line_1d(1, 4), 3, 2},
      {"rectangle", rectangle({1, 2}, {4, 3}), 3, 8},
      {"circle", circle(c, 2), 4 * pi, 4 * pi},
      {"triangle", triangle(c, 6, 4), 12, 16},
      {"ellipse", ellipse(c, 4, 1), 4 * pi, ellipse_rim},
      {"tall ellipse", ellipse(c, 1, 4), 4 * pi, ellipse_rim},
      {"clockwise polygon", polygon({{0, 2}, {1, 2}, {1, 1}, {3, 1}, {3, 0}, {0, 0}, {0, 2}}), 4,
       10},
      {"box", box({0, 1, 2}, {1, 3, 5}), 6, 22},
      {"sphere", sphere(c, 3), 36 * pi, 36 * pi},
      {"cylinder", cylinder(c, 2, 3), 12 * pi, 20 * pi},
      {"elliptic_cylinder", elliptic_cylinder(c, 1, 4, 2), 8 * pi, 8 * pi + 2 * ellipse_rim},
      {"torus", torus(c, 3, 1), 6 * pi * pi, 12 * pi * pi},
      {"cone", cone(c, 3, 4), 12 * pi, 24 * pi},
      {"triangular_prism", triangular_prism(c, 2, 3), 3 * root3, 18 + 2 * root3},
      {"iso_triangular_prism", iso_triangular_prism(c, 6, 4, 2), 24, 56},
      {"tetrahedron", tetrahedron(c, 3), 8 * root3, 24 * root3},
  };
}

TEST(Primitives, HaveTheirClosedFormMeasures) {
  for (const auto& [name, shape, volume, surface] : known_primitives()) {
    EXPECT_NEAR(volume_of(shape) / volume, 1, 1e-12) << name;
    EXPECT_NEAR(surface_of(shape) / surface, 1, 1e-12) << name;
    // A union with itself is measured by counting points instead.
    EXPECT_NEAR(volume_of(shape + shape) / volume, 1, 0.004) << name;
    EXPECT_NEAR(surface_of(shape + shape) / surface, 1, 0.004) << name;
  }
}

TEST(Primitives, BoundariesAreUniformWithOutwardNormalsAndTightBounds) {
  for (const auto& [name, upright, volume, surface] : known_primitives()) {
    const Coordinates axis = upright.dims() == 3 ? Coordinates{1, 2, 3} : Coordinates{0, 0, 1};
    const Shape shape = upright.dims() == 1 ? upright : upright.rotate(0.7, axis);
    const Batch batch = sample_boundary(shape, 16384, {.sequence = Sequence::sobol});
    const std::vector<Point> points = vectors(batch);
    const std::vector<Point> normals = vectors(batch, "normal_");
    const auto [low, high] = shape.bounds();
    for (int a = 0; a < shape.dims(); ++a) {
      // The divergence theorem, along each axis by itself.
      double flux = 0;
      for (std::size_t i = 0; i < points.size(); ++i) {
        flux += (points[i][a] - (low[a] + high[a]) / 2) * normals[i][a] * surface / 16384;
      }
      EXPECT_NEAR(flux / volume, 1, 0.02) << name;
      const auto [least, most] = std::ranges::minmax(points, {}, [&](auto& p) { return p[a]; });
      const double slack = 0.02 * (high[a] - low[a]);
      EXPECT_NEAR(least[a] - slack, low[a], slack + 1e-12) << name;
      EXPECT_NEAR(most[a] + slack, high[a], slack + 1e-12) << name;
    }
    EXPECT_THAT(sdf_at(shape, points), testing::Each(testing::DoubleNear(0, 1e-13))) << name;
  }
}

TEST(Primitives, FieldsAreTrueDistances) {
  for (const auto& [name, shape, volume, surface] : known_primitives()) {
    const int dims = shape.dims();
    const std::vector<Point> rim = vectors(sample_boundary(shape, 1000));
    const Batch batch = sample_near_surface(shape, 300, 1.5);
    const std::vector<Point> points = vectors(batch);
    const std::vector<Point> gradients = vectors(batch, "sdf__");
    const std::vector<double> sdf = column(batch, "sdf");
    std::vector<Point> feet(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      // No point of the boundary is nearer, and the one down the slope is just that near.
      for (const Point& other : rim) {
        ASSERT_LE(std::abs(sdf[i]), length(to_vec3(other) - to_vec3(points[i])) + 1e-12) << name;
      }
      ASSERT_NEAR(length(to_vec3(gradients[i])), 1, 1e-12) << name;
      for (int a = 0; a < dims; ++a) feet[i][a] = points[i][a] - sdf[i] * gradients[i][a];
    }
    EXPECT_THAT(sdf_at(shape, feet), testing::Each(testing::DoubleNear(0, 1e-11))) << name;
  }
}

TEST(Primitives, TheEllipseIsExactOnAndBesideItsAxes) {
  for (const double y : {0.0, 1e-300, 1e-15}) {
    for (const double x : {0.0, 1.0, 3.7499, 3.75, 3.9, 5.0}) {
      const double expected = x < 3.75 ? std::sqrt(1 - x * x / 15) : 4 - x;
      EXPECT_NEAR(sdf_at(ellipse({}, 4, 1), {{x, y}})[0], expected, 1e-12) << x << " " << y;
    }
  }
  EXPECT_NEAR(sdf_at(ellipse({}, 1, 1e-6), {{0, 2}})[0], 1e-6 - 2, 1e-12);
}

TEST(Primitives, OpenOnesHaveEndlessInsides) {
  EXPECT_EQ(sdf_at(point_1d(2), {{5}})[0], 3);
  EXPECT_EQ(sdf_at(line({1, 0}, {1, 2}, -1), {{4, 9}})[0], 3);
  EXPECT_EQ(sdf_at(plane({1, 0, 0}, {1, 2, 3}), {{4, 9, 9}})[0], -3);
  const Shape duct = channel({0, 0, 0}, {4, 1, 2});
  EXPECT_EQ(sdf_at(duct, {{99, 0.25, 1}})[0], 0.25);
  EXPECT_DOUBLE_EQ(surface_of(duct), 24);
  EXPECT_DOUBLE_EQ(volume_of(duct), 8);
  EXPECT_DOUBLE_EQ(volume_of(duct, {.bounds = Bounds{{-9, -9, -9}, {9, 9, 9}}}), 36);
  EXPECT_ERROR(volume_of(plane({1, 0, 0}, {1, 2, 3})), SamplingError, "no interior");
}

TEST(Primitives, BadSizesNameTheirCause) {
  EXPECT_ERROR(sphere({}, -1), InvalidInput, "radius of a sphere must be positive");
  EXPECT_ERROR(sphere({NAN}, 1), InvalidInput, "finite");
  EXPECT_ERROR(box({0, 1, 0}, {1, 0, 1}), InvalidInput, "swapped");
  EXPECT_ERROR(plane({0, 0, 0}, {1, 1, 1}), InvalidInput, "one x");
  EXPECT_ERROR(torus({}, 1, 2), InvalidInput, "tube's must not be negative, but it is -1");
  EXPECT_ERROR(polygon({{0, 0}, {2, 2}, {2, 0}, {0, 1}}), InvalidInput, "crosses itself");
  EXPECT_ERROR(circle({}, 1) + sphere({}, 1), InvalidInput, "2-D shape with a 3-D");
  const Expr r = Expr::variable("r");
  EXPECT_ERROR(surface_of(circle({}, r)), InvalidInput, "'r' has no range");
  const Parameterization signed_range = Parameterization().with("r", -1, 2);
  EXPECT_ERROR(surface_of(circle({}, r).with_parameters(signed_range)), InvalidInput,
               "comes to -1");
  EXPECT_ERROR(
      surface_of(polygon({{0, 0}, {2, 0}, {2, 2}, {1, r}, {0, 2}}).with_parameters(signed_range)),
      InvalidInput, "crosses itself");
}

}  // namespace
}  // namespace headrace::test
