#include "base/parallel.hpp"

#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "headrace/errors.hpp"
#include "support/expect_error.hpp"
#include "support/thread_count.hpp"

namespace headrace {
namespace {

template <class Check>
bool holds_in_forked_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(check() ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status == 0;
}

/// Returns only if `threads` tasks run at once.
bool meet(int threads) {
  std::latch all(threads);
  parallel_for("", threads, [&](std::size_t) { all.arrive_and_wait(); });
  return true;
}

TEST(Parallel, RunsEachTaskOnceWhenNestedAndCalledFromSeveralThreads) {
  const test::ThreadCount threads(4);
  std::vector<std::atomic<int>> runs(1000);
  const auto run_all = [&] {
    parallel_ranges("", runs.size(), 37, [&](std::size_t begin, std::size_t end) {
      parallel_for("", end - begin, [&](std::size_t i) { ++runs[begin + i]; });
    });
  };
  std::thread other(run_all);
  run_all();
  other.join();
  for (const auto& count : runs) EXPECT_EQ(count, 2);
}

TEST(Parallel, RethrowsTheFirstFailure) {
  const test::ThreadCount threads(4);
  const auto task = [](std::size_t i) {
    if (i >= 50) throw InvalidInput("task " + std::to_string(i) + ".");
  };
  for (int i = 0; i < 50; ++i) EXPECT_ERROR(parallel_for("", 100, task), InvalidInput, "task 50.");
}

TEST(Parallel, AWatcherSeesProgressAndCanCancel) {
  const test::ThreadCount threads(1);
  const Watcher watcher([](std::string_view stage, double done) {
    if (done >= 0.5) throw std::runtime_error(std::string(stage));
  });
  int runs = 0;
  EXPECT_ERROR(parallel_for("work", 100, [&](std::size_t) { ++runs; }), std::runtime_error, "work");
  EXPECT_EQ(runs, 50);
}

TEST(Fork, TheChildHasThreadsOfItsOwn) {
  const test::ThreadCount threads(3);
  ASSERT_TRUE(meet(3));
  EXPECT_TRUE(holds_in_forked_child([] { return meet(3); }));
}

TEST(Fork, TheChildFinishesALazyValueThatWasBeingBuilt) {
  const Lazy<int> lazy;
  std::latch started(1);
  std::latch forked(1);
  std::thread builder([&] {
    lazy.get([&] {
      started.count_down();
      forked.wait();
      return 1;
    });
  });
  started.wait();
  EXPECT_TRUE(holds_in_forked_child([&] { return lazy.get([] { return 2; }) == 2; }));
  forked.count_down();
  builder.join();
  EXPECT_EQ(lazy.get([] { return 3; }), 1);
}

TEST(Lazy, TriesAgainAfterAFailure) {
  const Lazy<int> lazy;
  EXPECT_THROW(lazy.get([]() -> int { throw InvalidInput("no"); }), InvalidInput);
  EXPECT_EQ(lazy.get([] { return 4; }), 4);
}

TEST(RecentCache, ForgetsTheKeyUsedLongestAgo) {
  const RecentCache<int, int, 2> cache;
  std::vector<int> built;
  for (const int key : {1, 2, 1, 3, 1, 2}) {
    EXPECT_EQ(*cache.get(key, [&] { return built.emplace_back(key); }), key);
  }
  EXPECT_THAT(built, testing::ElementsAre(1, 2, 3, 2));
}

TEST(Threads, RefusesACountBelowOne) { EXPECT_ERROR(set_num_threads(0), InvalidInput, "not 0"); }

}  // namespace
}  // namespace headrace
