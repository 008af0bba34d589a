#include "backend/cuda/pool.hpp"

#include <map>
#include <random>

#include "headrace/backend.hpp"
#include "headrace/errors.hpp"
#include "support/expect_error.hpp"
#include "support/watched_driver.hpp"

namespace headrace::test {
namespace {

using cuda::Pool;

constexpr std::size_t mebibyte = 1 << 20;

TEST(Pool, ReusesABlockOnlyAfterAWaitThatBeganOnceItWasBack) {
  WatchedDriver driver;
  Pool pool(driver);
  std::mt19937 random(1);
  std::vector<Pool::Block> held;
  std::map<void*, int> waits_when_returned;
  int reused = 0;
  for (int step = 0; step < 5000; ++step) {
    const std::size_t bytes = random() % 3000;
    const Pool::Block block = held.emplace_back(pool.take(bytes));
    ASSERT_GE(block.bytes, bytes);
    if (const auto before = waits_when_returned.extract(block.memory)) {
      ASSERT_GT(driver.waits_for_all, before.mapped());
      ++reused;
    }
    if (held.size() < 10) continue;
    std::swap(held[random() % held.size()], held.back());
    waits_when_returned[held.back().memory] = driver.waits_for_all;
    pool.give_back(held.back());
    held.pop_back();
  }
  EXPECT_GT(reused, 4000);
  EXPECT_LT(driver.waits_for_all, 50);
  for (const Pool::Block& block : held) pool.give_back(block);
}

TEST(Pool, FreesWhatItKeepsBeforeItSaysThatMemoryIsOut) {
  WatchedDriver driver;
  driver.byte_limit = 4 * mebibyte;
  Pool pool(driver);
  pool.give_back(pool.take(3 * mebibyte));
  const Pool::Block block = pool.take(2 * mebibyte);
  EXPECT_EQ(driver.bytes_held, 2 * mebibyte);
  EXPECT_ERROR(pool.take(3 * mebibyte), GpuError, "out of memory: 3.0 MiB");
  pool.give_back(block);
}

TEST(Pool, KeepsABoundedAmountAndRecyclesWithoutAWait) {
  WatchedDriver driver;
  Pool pool(driver);
  const Pool::Block block = pool.take(100);
  pool.recycle(block);
  EXPECT_EQ(pool.take(100).memory, block.memory);
  EXPECT_EQ(driver.waits_for_all, 0);
  // Said to be larger than they are, which spares the test the memory.
  pool.recycle({block.memory, 1024 * mebibyte});
  pool.give_back({pool.take(1000).memory, 1024 * mebibyte});
  EXPECT_EQ(driver.bytes_held, 1024);
}

TEST(Backends, AreParsed) {
  EXPECT_FALSE(parse_backend("cpu").is_cuda);
  EXPECT_EQ(parse_backend("cuda").gpu, -1);
  EXPECT_EQ(parse_backend("cuda:12").gpu, 12);
  for (const char* name : {"gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_ERROR(parse_backend(name), InvalidInput, "cpu, cuda, cuda:N");
  }
}

}  // namespace
}  // namespace headrace::test
