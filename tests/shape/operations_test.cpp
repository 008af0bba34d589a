#include <cmath>
#include <numbers>

#include "headrace/errors.hpp"
#include "headrace/primitives.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"
#include "support/solids.hpp"

namespace headrace::test {
namespace {

using std::numbers::pi;
using testing::ElementsAre;

TEST(CoincidentFaces, CountOnceOrVanishAtAnyScaleAndPlace) {
  for (const auto& [s, o] :
       {std::pair{1e-9, 0.0}, {1.0, 0.1}, {1e9, 0.0}, {1.0, 1e9}, {1e-3, 1e5}}) {
    const auto slab = [&](double from, double to) {
      return box({o + from * s, o, o}, {o + to * s, o + s, o + s});
    };
    const Shape a = slab(0, 1);
    for (const auto& [shape, area] : {std::pair{a + a, 6},
                                      {a & Shape(a), 6},
                                      {a + slab(0.5, 1.5), 8},
                                      {a + a.translate({s}), 10},
                                      {a - slab(0.5, 1), 4},
                                      {a - slab(1, 2), 6},
                                      {~a, 6}}) {
      EXPECT_NEAR(surface_of(shape) / s / s, area, 0.004 * area) << s << " at " << o;
      EXPECT_NEAR(surface_of(shape.rotate(1, {3, 1, 2})) / s / s, area, 0.004 * area)
          << s << " at " << o;
    }
    EXPECT_THAT(inside(a + slab(1, 2), {{o + s, o + s / 2, o + s / 2}, {o + s, o, o + s / 2}}),
                ElementsAre(true, false));
    EXPECT_NEAR(surface_of(a, {.criteria = Expr::variable("x") == o + s}) / s / s, 1, 0.004);
  }
  const Shape cube = box({}, {1, 1, 1});
  EXPECT_ERROR(surface_of(cube - cube), SamplingError, "no boundary");
  EXPECT_ERROR(volume_of(cube & cube.translate({2})), SamplingError, "empty");
}

TEST(CoincidentFaces, ASinglePrecisionMeshIsFlushWithAPrimitive) {
  const Shape mesh = tessellation(Mesh::from_arrays(box_mesh({0.1F, 0, 0}, {1.1F, 1, 1})));
  EXPECT_NEAR(surface_of(mesh + box({-0.9, 0, 0}, {0.1, 1, 1})), 10, 0.03);
  EXPECT_NEAR(surface_of(mesh, {.criteria = Expr::parse("x == 0.1")}), 1, 0.004);
}

TEST(CoincidentFaces, OpenPrimitivesOwnOnlyWhatTheyCover) {
  const Shape wall = plane({0, 0, 0}, {0, 1, 1});
  EXPECT_NEAR(surface_of(wall + wall.translate({0, 0.5})), 1.5, 0.005);
  EXPECT_NEAR(surface_of(wall + wall.translate({1})), 2, 0.005);
  const Shape duct = channel_2d({0, 0}, {2, 1});
  EXPECT_NEAR(surface_of(duct + duct.translate({1})), 6, 0.02);
  const Shape half = box({-1, 0, 0}, {1, 1, 1}) & wall;
  EXPECT_NEAR(volume_of(half), 1, 0.004);
  EXPECT_NEAR(surface_of(half), 6, 0.02);
  const Shape lid =
      tessellation(Mesh::from_arrays({{{0, 0, 0}, {2, 0, 0}, {0, 2, 0}}, {{0, 1, 2}}}), false);
  EXPECT_NEAR(surface_of(lid & sphere({}, 1)), pi / 4, 0.004);
}

TEST(Operations, BoundsAreTight) {
  const Shape a = rectangle({0, 0}, {2, 2});
  const Shape b = rectangle({1, 1}, {5, 5});
  EXPECT_EQ((a & b).bounds(), (Bounds{{1, 1, 0}, {2, 2, 0}}));
  EXPECT_EQ((a - b).bounds(), a.bounds());
  EXPECT_EQ((a - (b - a.translate({9}))).bounds(), a.bounds());
  EXPECT_EQ((~a).bounds(), a.bounds());
  EXPECT_EQ(a.repeat(3, {-1, 0, 0}, {1, 0, 0}).bounds(), (Bounds{{-3, 0, 0}, {5, 2, 0}}));
  EXPECT_EQ((channel_2d({0, 0}, {3, 3}) - b).bounds(), (Bounds{{0, 0, 0}, {3, 3, 0}}));
}

TEST(Operations, PartsSurvive) {
  const Shape shape = (rectangle({0, 0}, {4, 2}).named("plate") - circle({0, 1}, 0.5).named("hole"))
                          .rotate(1)
                          .scale(2)
                          .named("all");
  EXPECT_THAT(shape.parts(), ElementsAre("all.plate.x_min", "all.plate.x_max", "all.plate.y_min",
                                         "all.plate.y_max", "all.hole"));
  EXPECT_NEAR(surface_of(shape, {.parts = {"all.hole"}}), pi, 0.01);
  EXPECT_NEAR(surface_of(shape, {.parts = {"all.plate"}}), 22, 0.05);
  EXPECT_ERROR(surface_of(shape, {.parts = {"all.pl"}}), InvalidInput, "all.hole");
}

TEST(Operations, LongRunsAreShallowAndDeepNestingIsRefused) {
  Shape beads = circle({}, 0.25);
  Shape sieve = rectangle({-1, -1}, {3000, 1});
  for (int i = 1; i < 3000; ++i) {
    beads = i % 2 == 0 ? beads + circle({i}, 0.25) : circle({i}, 0.25) + beads;
    sieve = sieve - circle({i}, 0.25);
  }
  EXPECT_NEAR(volume_of(beads) / (3000 * pi / 16), 1, 0.005);
  EXPECT_DOUBLE_EQ(sdf_at(beads, {{1234, 100}})[0], -99.75);
  EXPECT_DOUBLE_EQ(sdf_at(sieve, {{1234.5, 0}})[0], 0.25);

  Shape deep = circle({}, 1);
  for (int i = 0; i < Shape::max_depth / 3; ++i) deep = circle({}, 2 + i) - deep.translate({});
  EXPECT_THAT(inside(deep, {{0.5, 0}, {1.5, 0}}), ElementsAre(false, true));
  EXPECT_ERROR(deep.scale(1).scale(1).scale(1), InvalidInput, "nested");
  EXPECT_ERROR(beads.repeat(1, {}, {999, 999, 0}), InvalidInput, "limit");
}

TEST(Operations, SmallTargetsInLargeShapesAreFound) {
  const Shape half_ball = sphere({}, 1) & box({0, -1e5, -1e5}, {1e5, 1e5, 1e5});
  EXPECT_NEAR(surface_of(half_ball) / (3 * pi), 1, 0.005);
  const Shape specks = sphere({}, 1e-3) + sphere({1e3, 1e3, 1e3}, 1e-3).scale(1e-3).scale(1e3);
  EXPECT_NEAR(surface_of(specks) / (8e-6 * pi), 1, 0.005);
  const Expr corner = Expr::parse("x < 1e-4 and y < 1e-4 and z < 1e-4");
  EXPECT_NEAR(volume_of(box({}, {1, 1, 1}), {.criteria = corner}) / 1e-12, 1, 0.005);
  EXPECT_NEAR(surface_of(box({}, {1, 1, 1}), {.criteria = corner}) / 3e-8, 1, 0.005);
  EXPECT_NEAR(
      volume_of(sphere({}, 1) - sphere({}, 0.995)) / (4 * pi / 3 * (1 - std::pow(0.995, 3))), 1,
      0.005);
}

}  // namespace
}  // namespace headrace::test
