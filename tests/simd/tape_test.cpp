#include "expr/tape.hpp"

#include "expr/formulas.hpp"
#include "headrace/errors.hpp"
#include "simd/columns.hpp"
#include "simd/rows.hpp"
#include "support/every_instruction_set.hpp"
#include "support/expect_error.hpp"

namespace headrace::test {
namespace {

class RunTape : public EveryInstructionSet {
 protected:
  /// Checks the vectorised loops, and the row at a time that a GPU runs.
  void expect_plain_values(const std::vector<Expr>& formulas, std::size_t rows) {
    const expr::Tape tape(formulas, xyz());
    std::vector<std::vector<double>> in(3, std::vector(simd::padded(rows), nan));
    std::vector<std::vector<double>> out(formulas.size(), in[0]);
    std::vector<const double*> inputs;
    std::vector<double*> outputs;
    for (auto& column : in) {
      std::generate_n(column.begin(), rows, [&] { return random.value(); });
      inputs.push_back(tape.reads(inputs.size()) ? column.data() : nullptr);
    }
    outputs.reserve(out.size());
    for (auto& column : out) outputs.push_back(column.data());

    const auto check = [&](std::size_t row) {
      const std::vector point{in[0][row], in[1][row], in[2][row]};
      for (std::size_t i = 0; i < formulas.size(); ++i) {
        ASSERT_PRED2(same_number, std::exchange(out[i][row], 12345), evaluate(formulas[i], point))
            << formulas[i].text() << " at " << testing::PrintToString(point);
      }
    };
    simd::run_tape(tape.view(), rows, inputs.data(), outputs.data(), kernels());
    std::vector<double> registers(tape.view().register_count);
    for (std::size_t row = 0; row < rows && !HasFailure(); ++row) {
      check(row);
      std::vector<double> results(formulas.size());
      kernel::run_row(
          tape.view(), [&](auto i) { return in[i][row]; }, results.data(), registers.data());
      for (std::size_t i = 0; i < results.size(); ++i) out[i][row] = results[i];
      check(row);
    }
  }

  RandomFormulas random{3};
};

TEST_P(RunTape, MatchesPlainEvaluation) {
  for (int trial = 0; trial < 600; ++trial) {
    const Expr shared = random.any();
    expect_plain_values({shared, random.any(), random.any(), shared}, trial % 50 == 0 ? 777 : 21);
  }
}

TEST_P(RunTape, TakesNoRowsNoOutputsAndNoInputs) {
  expect_plain_values({Expr::parse("x + y")}, 0);
  expect_plain_values({}, 5);
  expect_plain_values({2.5, Expr::truth(true), Expr::variable("y")}, 1);
}

TEST_P(RunTape, TakesMoreRegistersThanTheStackHolds) {
  std::vector<Expr> terms(400);
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = Expr::variable("x") + 0.5 * i;
  const std::vector formulas{Expr::call("add", terms), Expr::call("max", terms)};
  ASSERT_GT(expr::Tape(formulas, xyz()).view().register_count, 400);
  expect_plain_values(formulas, 40);
}

RUN_ON_EVERY_INSTRUCTION_SET(RunTape);

TEST(Tape, SharesTermsAndReusesRegisters) {
  const std::vector twice{Expr::parse("sin(x + z) / sin(x + z)")};
  const expr::Tape tape(twice, xyz());
  EXPECT_EQ(tape.view().instructions.size, 6);
  EXPECT_TRUE(tape.reads(0) && !tape.reads(1) && tape.reads(2));

  Expr horner = 1;
  for (int i = 0; i < 400; ++i) horner = i + Expr::variable("x") * horner;
  EXPECT_LE(expr::Tape({&horner, 1}, xyz()).view().register_count, 4);
}

TEST(Tape, NamesAnUnknownVariable) {
  const std::vector formulas{Expr::parse("x + radius")};
  EXPECT_ERROR(expr::Tape(formulas, xyz()), InvalidInput,
               "'radius' is unknown; the variables here are x, y, z");
}

}  // namespace
}  // namespace headrace::test
