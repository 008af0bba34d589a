#include <cmath>
#include <numbers>
#include <set>

#include "headrace/errors.hpp"
#include "headrace/primitives.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"
#include "support/statistics.hpp"

namespace headrace::test {
namespace {

using std::numbers::pi;
using testing::ElementsAre;

Shape growing_circle() {
  return circle({}, Expr::variable("r"))
      .with_parameters(Parameterization().with("r", 1, 2).with("t", 7));
}

RowFilter right_of(double limit) {
  return [limit](const Batch& rows) {
    const std::vector<double> x = column(rows, "x");
    Array passes(DType::boolean, {std::ssize(x)});
    std::ranges::transform(x, passes.values<bool>().begin(), [&](double v) { return v > limit; });
    return passes;
  };
}

TEST(Parameters, AreUniformJointlyWithThePoints) {
  const Batch within = sample_interior(growing_circle(), 20'000, {.compute_sdf_derivatives = true});
  EXPECT_THAT(within.names(), ElementsAre("x", "y", "sdf", "sdf__x", "sdf__y", "area", "r", "t"));
  EXPECT_NEAR(area_sum(within) / (7 * pi / 3), 1, 0.004);
  EXPECT_LT(kolmogorov(column(within, "r"), [](double r) { return (r * r * r - 1) / 7; }), 2.2);

  const Batch rim = sample_boundary(growing_circle(), 20'000);
  EXPECT_THAT(rim.names(), ElementsAre("x", "y", "normal_x", "normal_y", "area", "r", "t"));
  EXPECT_NEAR(area_sum(rim) / (3 * pi), 1, 0.004);
  EXPECT_LT(kolmogorov(column(rim, "r"), [](double r) { return (r * r - 1) / 3; }), 2.2);
  const Array sdf =
      signed_distance(growing_circle(), array_of(vectors(rim), 2), {.parameters = rim}).sdf;
  for (const double value : sdf.values<double>()) ASSERT_NEAR(value, 0, 1e-14);
}

TEST(Parameters, BoundsFollowThoseInForce) {
  EXPECT_EQ(growing_circle().bounds().high[0], 2);
  const Shape large = growing_circle().with_parameters(Parameterization().with("r", 3));
  EXPECT_EQ(large.bounds().high[0], 3);
  EXPECT_DOUBLE_EQ(volume_of(large), 9 * pi);
  EXPECT_EQ(sdf_at(large, {{0, 0}})[0], 3);
  EXPECT_ERROR(sdf_at(growing_circle(), {{0, 0}}), InvalidInput, "parameter 'r'");

  const Shape turning = rectangle({}, {3, 4})
                            .rotate(Expr::variable("a"))
                            .scale(Expr::variable("s"))
                            .with_parameters(Parameterization().with("a", 0, 2 * pi).with("s", 2));
  EXPECT_NEAR(turning.bounds().low[1], -10, 1e-3);
  EXPECT_NEAR(surface_of(turning), 28, 1e-9);
  EXPECT_NEAR(volume_of(turning), 48, 0.2);
}

TEST(Parameters, TablesAreDrawnByRowAndOrdersSortWholeRows) {
  const auto table = Parameterization().with_table({"a", "b"}, {1, 10, 2, 20, 3, 30});
  const Shape shape = line_1d(0, Expr::variable("a")).with_parameters(table.ordered_by("b", true));
  const Batch batch = sample_interior(shape, 600);
  const auto a = column(batch, "a");
  const auto b = column(batch, "b");
  const auto x = column(batch, "x");
  EXPECT_TRUE(std::ranges::is_sorted(b, std::greater()));
  for (std::size_t i = 0; i < a.size(); ++i) ASSERT_TRUE(b[i] == 10 * a[i] && x[i] < a[i]);
  EXPECT_THAT(table.with("a", 5).names(), ElementsAre("b", "a"));
}

TEST(Parameters, ADiscreteShapeIsOneOfItsShapesInEachRow) {
  const Shape small = rectangle({}, {1, 1});
  const Shape shape =
      discrete({small, rectangle({}, {2, 1})}, Parameterization().with_table({"k"}, {0.1, 0.2}));
  EXPECT_NEAR(volume_of(shape), 1.5, 0.006);
  EXPECT_NEAR(surface_of(shape), 5, 0.02);
  const Batch batch = sample_interior(shape, 500, {.dtype = DType::float32});
  const auto k = column(batch, "k");
  const auto sdf = column(batch, "sdf");
  const auto in_small = sdf_at(small, vectors(batch));
  for (std::size_t i = 0; i < k.size(); ++i)
    ASSERT_TRUE(k[i] > 0.15 || std::abs(sdf[i] - in_small[i]) < 1e-6);
  EXPECT_ERROR(discrete({small, small}, Parameterization().with_table({"k"}, {1, 1})), InvalidInput,
               "same labels");
}

TEST(Criteria, ReadEveryColumn) {
  const Shape cube = box({0.1, 0, 0}, {0.9, 1, 1});
  EXPECT_NEAR(surface_of(cube, {.criteria = Expr::parse("x == 0.1")}), 1, 0.004);
  EXPECT_NEAR(surface_of(cube.rotate(pi / 4), {.criteria = Expr::parse("normal_x == sqrt(0.5)")}),
              1.8, 0.007);
  EXPECT_NEAR(surface_of(growing_circle(), {.criteria = Expr::parse("r > 1.5 and y > 0")}),
              0.875 * pi, 0.01);
  const Batch skin =
      sample_interior(circle({}, 1), 500, {.criteria = Expr::parse("sdf < 0.1 and sdf__x > 0")});
  EXPECT_NEAR(area_sum(skin) / (0.095 * pi), 1, 0.005);
  EXPECT_THAT(column(skin, "x"), testing::Each(testing::Lt(0)));
  EXPECT_ERROR(surface_of(cube, {.criteria = Expr::parse("x == 2")}), SamplingError, "x == 2");
  EXPECT_ERROR(volume_of(cube, {.criteria = Expr::parse("q > 2")}), InvalidInput, "q");
  EXPECT_ERROR(volume_of(cube, {.criteria = Expr::parse("x + 2")}), InvalidInput, "condition");
}

TEST(Filters, KeepTheSequenceAndMeasureWithoutBias) {
  const Shape square = rectangle({}, {1, 1});
  const auto all = column(sample_boundary(square, 9000, {.sequence = Sequence::halton}), "x");
  std::vector<double> expected;
  std::ranges::copy_if(all, std::back_inserter(expected), [](double x) { return x > 0.9; });
  expected.resize(1000);
  EXPECT_EQ(
      column(sample_boundary(square, 1000, {.filter = right_of(0.9), .sequence = Sequence::halton}),
             "x"),
      expected);

  double mean = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed)
    mean += volume_of(square, {.filter = right_of(0.75), .seed = seed}) / 200;
  EXPECT_NEAR(mean, 0.25, 0.004);
  EXPECT_ERROR(volume_of(square, {.filter = right_of(2)}), SamplingError, "accepted 0");
}

TEST(Sequences, TheFixedOneIgnoresTheSeedAndRepeatsNoPoint) {
  const auto draw = [](std::uint64_t seed) {
    return sample_interior(circle({}, 1) - circle({}, 0.9), 1000,
                           {.seed = seed, .sequence = Sequence::fixed_halton});
  };
  EXPECT_TRUE(same_bits(draw(1), draw(2)));
  const std::vector<Point> points = vectors(draw(1));
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 1000);
}

}  // namespace
}  // namespace headrace::test
