#include <algorithm>

#include <gtest/gtest.h>

#include "expr/formulas.hpp"
#include "expr/tape.hpp"

namespace headrace::test {
namespace {

using Box = std::vector<expr::Interval>;

std::pair<double, double> range(const Expr& formula, const Box& box) {
  const auto [low, high] = range_of(expr::Tape({&formula, 1}, xyz()), box);
  return {low, high};
}

Expr tolerant(const Expr& condition, double amount = 1e-6, bool equalities_only = false) {
  const expr::Uncertainty uncertain[] = {{"x", amount}, {"y", amount}};
  return with_tolerance(condition, uncertain, equalities_only);
}

bool holds(const char* text, const std::vector<double>& point) {
  return evaluate(tolerant(Expr::parse(text)), point) == 1;
}

TEST(Range, HoldsEverySample) {
  RandomFormulas random(2);
  for (int trial = 0; trial < 8000; ++trial) {
    const Expr formula = random.any();
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      const double a = random.value();
      const double b = trial % 3 == 0 ? a + random.uniform(0, 0.3) : random.value();
      box.push_back({std::min(a, b), std::max(a, b)});
    }
    const auto [low, high] = range(formula, box);
    for (int sample = 0; sample < 20; ++sample) {
      std::vector<double> point;
      for (const auto& side : box) point.push_back(std::clamp(random.value(), side.low, side.high));
      const double value = evaluate(formula, point);
      ASSERT_TRUE(std::isnan(value) || (low <= value && value <= high))
          << formula.text() << " is " << value << " at " << testing::PrintToString(point)
          << ", outside " << low << " to " << high;
    }
  }
}

TEST(Range, AllowsEitherSignOfZero) {
  EXPECT_EQ(range(Expr::parse("x**-11"), {{-0.0, 1}}), std::pair(-inf, inf));
}

TEST(Range, IsTightWhereEachVariableComesOnce) {
  const Box box{{-1, 2}, {3, 4}, {-inf, inf}};
  const std::tuple<const char*, double, double> cases[] = {
      {"x**2 - y", -4, 1},
      {"x*y", -4, 8},
      {"x/y", -1 / 3.0, 2 / 3.0},
      {"sin(x)", std::sin(-1), 1},
      {"cos(y)", -1, std::cos(4)},
      {"tanh(z)", -1, 1},
      {"sqrt(x)", 0, std::sqrt(2)},
      {"y**x", 0.25, 16},
      {"y % 2.5", 0.5, 1.5},
      {"where(y > 0, x, z)", -1, 2},
      {"x < y", 1, 1},
      {"x > y and z > 0", 0, 0},
      {"sqrt(x) >= 0", 0, 1},
      {"sqrt(-y) >= 0", 0, 0},
  };
  for (const auto& [text, low, high] : cases) {
    const auto found = range(Expr::parse(text), box);
    EXPECT_NEAR(found.first, low, 1e-13) << text;
    EXPECT_NEAR(found.second, high, 1e-13) << text;
  }
}

TEST(Tolerance, FollowsTheUncertaintyAtAnyScale) {
  const Expr x = Expr::variable("x"), y = Expr::variable("y");
  for (const double size : {1e-9, 1.0, 1e9}) {
    const double amount = 1e-6 * size;
    const Expr radius = Expr::call("sqrt", {x * x + y * y});
    for (const Expr& condition : {x == 0.6 * size, x * x + y * y == size * size, radius == size}) {
      const Expr loose = tolerant(condition, amount);
      EXPECT_EQ(evaluate(loose, {0.6 * size - 0.9 * amount, 0.8 * size}), 1) << condition.text();
      EXPECT_EQ(evaluate(loose, {0.6 * size + 3 * amount, 0.8 * size}), 0) << condition.text();
    }
  }
  EXPECT_TRUE(holds("x - 1e9 == 0.1", {1e9 + 0.1}));
  EXPECT_FALSE(holds("x == 1e9", {1e9 + 1e-4}));
}

TEST(Tolerance, MatchesEachFunctionsSlope) {
  for (const char* text : {"-x",          "abs(x)",
                           "3*x",         "x*exp(x)",
                           "x/3",         "3/x",
                           "x % 0.25",    "1 % x",
                           "x**2.2",      "3**x",
                           "log(x)",      "sin(x)",
                           "cos(x)",      "tan(x)",
                           "asin(x)",     "acos(x)",
                           "atan(x)",     "atan2(x, 2)",
                           "atan2(2, x)", "sinh(x)",
                           "cosh(x)",     "tanh(x)",
                           "erf(x)",      "min(x, 1)",
                           "max(0, x)",   "where(x > 0, 5*x, x)"}) {
    const Expr formula = Expr::parse(text);
    const Expr loose = tolerant(formula == evaluate(formula, {0.6}));
    EXPECT_EQ(evaluate(loose, {0.6 + 0.9e-6}), 1) << text;
    EXPECT_EQ(evaluate(loose, {0.6 - 3e-6}), 0) << text;
  }
}

TEST(Tolerance, SurvivesPolesAndFlatSpots) {
  for (const double x : {0.0, 1e-30, 5e-7}) {
    for (const char* text : {"sqrt(x**2 + y**2) == 0", "x**2 == 0", "cos(x) == 1", "x < inf"}) {
      EXPECT_TRUE(holds(text, {x, 0})) << text << " at " << x;
    }
    for (const char* text : {"sqrt(x) == 5", "1/x == 5", "log(x) == 5", "x**0.3 == 5",
                             "acos(1 - x) == 1", "tan(pi/2 - x) == 5", "atan2(y, x) == 3"}) {
      EXPECT_FALSE(holds(text, {x, 0})) << text << " at " << x;
    }
  }
}

TEST(Tolerance, TakesCloseSidesAsEqualInEveryComparison) {
  for (const double x : {1 - 5e-7, 1 + 5e-7}) {
    EXPECT_TRUE(holds("x == 1 and x <= 1 and x >= 1", {x}));
    EXPECT_FALSE(holds("x != 1 or x < 1 or x > 1", {x}));
    EXPECT_TRUE(holds("where(x == 1, 2, 3) == 2", {x}));
    EXPECT_EQ(evaluate(tolerant(Expr::parse("x == 1 and x > 1"), 1e-6, true), {x}), x > 1);
  }
  EXPECT_TRUE(holds("z == 0.3", {0, 0, 0.1 + 0.2}));
  EXPECT_FALSE(holds("z == 0.3", {0, 0, 0.3 + 1e-9}));
}

TEST(Tolerance, LeavesIntervalsTight) {
  const auto may_hold = [](const char* text, const Box& box) {
    return range(tolerant(Expr::parse(text)), box).second == 1;
  };
  EXPECT_FALSE(may_hold("x == 0.1", {{0.11, 0.9}}));
  EXPECT_FALSE(may_hold("x <= 0.1", {{0.11, inf}}));
  EXPECT_TRUE(may_hold("x == 0.1", {{0.1 + 5e-7, 0.9}}));
  for (const char* circle : {"x**2 + y**2 == 1", "sqrt(x**2 + y**2) == 1"}) {
    EXPECT_FALSE(may_hold(circle, {{-0.7, 0.7}, {-0.7, 0.7}}));
    EXPECT_FALSE(may_hold(circle, {{0.601, 5}, {0.8, 5}}));
    EXPECT_TRUE(may_hold(circle, {{0.6, 5}, {0.8, 5}}));
  }
}

}  // namespace
}  // namespace headrace::test
