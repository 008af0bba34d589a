#include <numbers>

#include "expr/formulas.hpp"
#include "expr/tape.hpp"
#include "headrace/errors.hpp"
#include "support/expect_error.hpp"

namespace headrace::test {
namespace {

Expr parse(const std::string& text) { return Expr::parse(text); }

std::string repeated(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

void expect_round_trip(const Expr& formula) {
  EXPECT_TRUE(parse(formula.text()).same_as(formula)) << formula.text();
}

TEST(Parse, GivesPythonsValues) {
  const std::pair<const char*, double> cases[] = {
      {"1 + y*z", 7},
      {"-y**2", -4},
      {"y**z**y", 512},
      {"y**-x*z", 1.5},
      {"z - y - x", 0},
      {"12/z/y", 2},
      {"-7 % z", 2},
      {"7 % -z", -2},
      {"y * 5 % z", 1},
      {"+-+y", -2},
      {"\t1.5e1 + .5 +\n2.", 17.5},
      {"0 < x < y <= 2 != z", 1},
      {"0 < z < y", 0},
      {"not x > y and x > z", 0},
      {"x < y or x < y and x > z", 1},
      {"(x < y) | (x < y) & ~(x < z)", 1},
      {"(x < y) ^ (x < z)", 0},
      {"True and not False", 1},
      {"Max(x, z, y) - Min(z, y)", 1},
      {"Heaviside(x - 1) + Heaviside(x - 1, 2) + Heaviside(-x)", 2.5},
      {"log(4*y, y)", 3},
      {"where(x > y, 1, z) * sign(-y) * ceiling(x / y)", -3},
      {"ITE(x < y, z < y, True)", 0},
      {"And(Eq(x, 1), Not(Ge(x, y)), Or(Ne(y, 2), LessThan(y, 2)))", 1},
      {"Xor(StrictLessThan(x, y), GreaterThan(y, 2), StrictGreaterThan(z, y))", 1},
      {"4*atan2(y, y)", std::numbers::pi},
      {"cos(pi*x)", -1},
      {"x < oo", 1},
  };
  for (const auto& [text, value] : cases) {
    EXPECT_DOUBLE_EQ(evaluate(parse(text), {1, 2, 3}), value) << text;
  }
}

TEST(Parse, NamesTheFaultAndItsColumn) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "column 1: expected a number"},
      {"x +", "column 4: expected a number, a name or '(', but the text ends"},
      {"2x", "column 2: expected an operator, not 'x'"},
      {"(x + 1", "column 7: expected ')'"},
      {"x)", "column 2: this ')' closes nothing"},
      {"(x, y)", "column 3: a comma"},
      {"x = 1", "column 3: expected an operator, not '='; write =="},
      {"x^2 < 1", "column 2: '^' is the exclusive or of conditions; write **"},
      {"x > 0 & y > 0", "column 7: '&' binds tighter than a comparison"},
      {"~x > 0", "put each comparison in parentheses"},
      {"x > 0 && y > 0", "write 'and'"},
      {"θ≤1", "column 2: expected an operator, not '≤'"},
      {"1 + gamma(x)", "column 5: the function 'gamma' is not supported; a formula may use abs,"},
      {"__import__('os')", "column 12"},
      {"sin(x, y)", "'sin' takes 1 argument, not 2"},
      {"Max()", "'Max' takes 1 or more arguments, not 0"},
      {"x > 0 and y", "column 7: 'and' needs a condition, such as x > 0, but 'y' is a number"},
      {"(x > 0) + 1", "'add' needs a number, but 'x > 0' is a condition"},
      {"0 * (x > 0)", "is a condition"},
      {"where(x > 0, x > 1, 2)", "'2' is a number"},
      {"Symbol('x", "never closed"},
  };
  for (const auto& one : cases) EXPECT_ERROR(parse(one.first), InvalidInput, one.second);
}

TEST(Expr, FoldsConstantsAndIdentities) {
  const std::pair<const char*, const char*> cases[] = {
      {"2*3 + sqrt(16)", "10"},
      {"0*y + 1*x/1 - 0", "x"},
      {"--x", "x"},
      {"0 - x*-1", "x"},
      {"(x + 1)*(x + 1)", "(x + 1)**2"},
      {"x**-0.5", "1/sqrt(x)"},
      {"x > 0 and 1 < 2", "x > 0"},
      {"x > 0 or 1 < 2", "True"},
      {"where(1 > 2, x, y)", "y"},
  };
  for (const auto& [text, simpler] : cases) EXPECT_EQ(parse(text).text(), simpler);
  EXPECT_EQ(parse("1 < 2").value(), 1);
  EXPECT_FALSE(parse("1 < 2").same_as(1));
  EXPECT_FALSE(parse("x - y").same_as(parse("y - x")));
  EXPECT_EQ(parse("y + größe*y + E").variables(), (std::vector<std::string>{"E", "größe", "y"}));
}

TEST(Expr, SmallPowersKeepTheirValues) {
  for (int halves = -20; halves <= 20; ++halves) {
    const Expr power = Expr::call("Pow", {Expr::variable("x"), halves / 2.0});
    EXPECT_NEAR(evaluate(power, {1.7}) / std::pow(1.7, halves / 2.0), 1, 1e-14) << halves;
  }
}

TEST(Text, RoundTrips) {
  RandomFormulas random(1);
  for (int i = 0; i < 3000; ++i) expect_round_trip(random.any());
  for (const char* name : {"a b", "", "pi", "not", "1x", "\\alpha_{\"1\"}\\", "f'", "θ", "a\nb",
                           "\xff", "Symbol", "sin", "infinity"}) {
    expect_round_trip(Expr::variable(name) * (Expr::variable(name) + 1));
  }
}

TEST(Depth, IsLimitedButLongChainsAreNot) {
  Expr sum = Expr::variable("x");
  for (int i = 1; i < expr::max_depth; ++i) sum = sum + i;
  expect_round_trip(sum);
  EXPECT_ERROR(sum + 1, InvalidInput, "nested more than 1000 deep");
  EXPECT_ERROR(parse(repeated("sin(", 5000) + "x" + repeated(")", 5000)), InvalidInput, "nested");
  EXPECT_ERROR(parse(repeated("x**", 5000) + "x"), InvalidInput, "nested");

  EXPECT_EQ(parse(repeated("(", 50000) + "x" + repeated(")", 50000)).text(), "x");
  EXPECT_EQ(evaluate(parse("x" + repeated(" + y - x", 3000)), {1, 3}), 6001);
  EXPECT_EQ(evaluate(parse("x" + repeated("*y*y/4", 20)), {5, 2}), 5);
  EXPECT_EQ(evaluate(parse(repeated("x > 2 or ", 3000) + "y > 2"), {1, 3}), 1);
  EXPECT_EQ(evaluate(Expr::call("Add", std::vector(5000, Expr::variable("x"))), {2}), 10000);
}

TEST(Sharing, CostsNoMoreThanTheGraph) {
  const auto doubling = [] {
    Expr formula = Expr::variable("x");
    for (int i = 0; i < 100; ++i) formula = formula + formula;
    return formula;
  };
  const Expr huge = doubling();
  EXPECT_TRUE(huge.same_as(doubling()));
  EXPECT_EQ(huge.variables().size(), 1);
  EXPECT_ERROR(!huge, InvalidInput, "...' is a number");

  const expr::Uncertainty uncertain[] = {{"x", 1e-6}};
  const Expr outputs[] = {expr::with_tolerance(huge == 0, uncertain, true)};
  const expr::Interval box[] = {{1, 2}};
  EXPECT_EQ(range_of(expr::Tape(outputs, xyz()), box).high, 0);
}

TEST(Text, RefusesToFillMemory) {
  Expr formula = Expr::variable(std::string(10000, 'x'));
  for (int i = 0; i < 100; ++i) formula = formula + formula;
  EXPECT_ERROR(formula.text(), InvalidInput, "too long");
}

}  // namespace
}  // namespace headrace::test
