#include "simd/uniform_stream.hpp"

#include <set>

#include "kernel/philox.hpp"
#include "support/every_instruction_set.hpp"
#include "support/statistics.hpp"

namespace headrace::simd {
namespace {

class Streams : public test::EveryInstructionSet {
 protected:
  /// How many cells of a grid the first `across * down` rows fall in.
  static std::size_t cells_hit(Sequence sequence, int x, int across, int y, int down) {
    const Columns table =
        uniform_rows(UniformStream(sequence, Key(5), 32).view(), 0, across * down, kernels());
    std::set<std::pair<int, int>> cells;
    for (int i = 0; i < across * down; ++i) cells.emplace(table[x][i] * across, table[y][i] * down);
    return cells.size();
  }
};
RUN_ON_EVERY_INSTRUCTION_SET(Streams);

TEST_P(Streams, RandomRowsAreTheScalarGeneratorsWords) {
  const Key key(9);
  const Columns table =
      uniform_rows(UniformStream(Sequence::random, key, 8).view(), 0xFFFFFFF0, 40, kernels());
  for (std::uint32_t i = 0; i < 40; ++i) {
    const auto bits = kernel::philox<std::uint32_t>({{i - 16, i < 16 ? 0U : 1U, 1, 0}}, key.bits());
    for (int k = 0; k < 4; ++k) EXPECT_EQ(table[4 + k][i], (bits.word[k] + 0.5) / 0x1p32);
  }
}

TEST_P(Streams, RowsDependOnNeitherTheRequestNorTheProcessor) {
  for (const Sequence sequence : {Sequence::random, Sequence::halton, Sequence::sobol}) {
    const Columns all = uniform_rows(UniformStream(sequence, Key(1), 35).view(), 0, 300,
                                     *supported_kernels().back());
    const Columns some =
        uniform_rows(UniformStream(sequence, Key(1), 35).view(), 224, 76, kernels());
    for (int i = 0; i < 35 * 76; ++i) ASSERT_EQ(some[i % 35][i / 35], all[i % 35][224 + i / 35]);
  }
}

TEST_P(Streams, ScramblingKeepsOnePointInEachStratum) {
  for (int across = 1; across <= 256; across *= 2) {
    EXPECT_EQ(cells_hit(Sequence::sobol, 0, across, 1, 256 / across), 256);
  }
  for (int axis = 0; axis < 32; ++axis) EXPECT_EQ(cells_hit(Sequence::sobol, axis, 512, 0, 1), 512);
  EXPECT_EQ(cells_hit(Sequence::halton, 0, 16, 1, 27), 16 * 27);
  EXPECT_EQ(cells_hit(Sequence::halton, 2, 25, 3, 49), 25 * 49);
  EXPECT_LT(cells_hit(Sequence::random, 0, 16, 1, 16), 200);
}

TEST_P(Streams, OneRowIsUniformOverSeeds) {
  for (const Sequence sequence : {Sequence::random, Sequence::halton, Sequence::sobol}) {
    std::vector<double> values(2000);
    for (std::size_t seed = 0; seed < values.size(); ++seed) {
      values[seed] =
          uniform_rows(UniformStream(sequence, Key(seed), 2).view(), 0, 1, kernels())[1][0];
    }
    EXPECT_LT(test::kolmogorov(values, [](double x) { return x; }), 2.2);
  }
}

}  // namespace
}  // namespace headrace::simd
