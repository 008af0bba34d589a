#include "headrace/array.hpp"

#include <algorithm>
#include <set>

#include "base/key.hpp"
#include "headrace/batch.hpp"
#include "headrace/errors.hpp"
#include "support/expect_error.hpp"

namespace headrace {
namespace {

TEST(Array, ConvertsAndReshapes) {
  const std::vector<double> values{1.5, -2.5, 3, 4};
  const Array array = Array::copy_of<double>(values, {2, 2});
  EXPECT_THAT(array.as(DType::int32).values<std::int32_t>(), testing::ElementsAre(1, -2, 3, 4));
  EXPECT_EQ(array.reshaped({4, 1}).data(), array.data());
  EXPECT_ERROR(array.reshaped({3}), InvalidInput, "4 elements");
  EXPECT_ERROR(array.values<float>(), InvalidInput, "holds float64");
}

TEST(Array, RefusesImpossibleShapes) {
  EXPECT_ERROR(Array(DType::float32, {-1, 1}), InvalidInput, "(-1, 1)");
  EXPECT_THROW(Array(DType::float32, {1LL << 40, 1LL << 40}), InvalidInput);
}

TEST(Array, LiveArraysNeverShareRecycledMemory) {
  std::vector<Array> live;
  for (std::int32_t i = 0; i < 400; ++i) {
    live.emplace_back(DType::int32, Array::Extents{20'000 + (i % 3) * 300'000});
    std::ranges::fill(live.back().values<std::int32_t>(), i);
    if (i % 10 != 0) live.pop_back();
  }
  for (std::size_t i = 0; i < live.size(); ++i) {
    EXPECT_EQ(std::ranges::count(live[i].values<std::int32_t>(), i * 10), live[i].size());
  }
}

TEST(Batch, KeepsOrderAndListsNamesOnAMiss) {
  Batch batch;
  for (const char* name : {"y", "x", "y"}) batch.set(name, {});
  EXPECT_THAT(batch.names(), testing::ElementsAre("y", "x"));
  EXPECT_ERROR(batch.at("z"), InvalidInput, "y, x");
}

TEST(Key, NoTwoPathsMeet) {
  std::set<std::uint64_t> seen;
  for (std::uint64_t i = 0; i < 8000; ++i) {
    seen.insert(Key(i / 400).child(i / 20 % 20).child(i % 20).bits());
  }
  EXPECT_EQ(seen.size(), 8000);
}

}  // namespace
}  // namespace headrace
