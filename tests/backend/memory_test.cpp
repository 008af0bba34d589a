#include <vector>

#include "backend/cuda/device.hpp"
#include "headrace/backend.hpp"
#include "headrace/errors.hpp"
#include "support/expect_error.hpp"
#include "support/watched_driver.hpp"

namespace headrace::test {
namespace {

using Streams = std::vector<std::uintptr_t>;

constexpr std::int64_t mebibyte = 1 << 20;

class GpuMemory : public testing::Test {
 protected:
  Array bytes(std::int64_t count) { return array_on(&device_, DType::boolean, {count}); }

  WatchedDriver* driver_ = new WatchedDriver;
  cuda::Device device_{std::unique_ptr<cuda::Driver>(driver_)};
};

TEST_F(GpuMemory, IsFreedBehindTheStreamsThatItWasLentToWithNoWaitForTheWholeGpu) {
  for (int step = 0; step < 1000; ++step) {
    Array array = bytes(100);
    array.exported_address(Streams{7});
    array.reshaped({10, 10}).exported_address(Streams{9, 7});
    driver_->waited_for.clear();
    array.to_host();
    ASSERT_EQ(driver_->waited_for, (Streams{7, 9}));
    array = {};
    ASSERT_EQ(driver_->freed_behind, (Streams{7, 9}));
  }
  EXPECT_EQ(driver_->bytes_held, 0);
  EXPECT_EQ(driver_->waits_for_all, 0);
}

TEST_F(GpuMemory, OutlastsACaptureOnItsStream) {
  driver_->capturing = 7;
  bytes(100).exported_address(Streams{7});
  bytes(1);
  EXPECT_EQ(driver_->bytes_held, 100);
  driver_->capturing = 0;
  const Array next = bytes(1);
  EXPECT_EQ(driver_->bytes_held, 1);
  EXPECT_EQ(driver_->freed_behind, Streams{7});
  EXPECT_EQ(driver_->waits_for_all, 0);
}

TEST_F(GpuMemory, WithUnknownUsersIsFreedOnlyAfterAWaitForTheWholeGpu) {
  for (std::size_t step = 0; step < 1000; ++step) {
    bytes(100).address();
    ASSERT_EQ(driver_->waits_for_all, step / 256);
    ASSERT_EQ(driver_->bytes_held, 100 * (step % 256 + 1));
  }
}

TEST_F(GpuMemory, AnotherLibrarysIsReadAfterAWaitForTheWholeGpuUnlessItWasOrdered) {
  const Array own = bytes(8);
  const std::shared_ptr<void> foreign(own.owner().get(), [](void*) {});
  Array(DType::boolean, {8}, device_.memory().adopt(foreign), &device_).to_host();
  EXPECT_EQ(driver_->waits_for_all, 0);
  EXPECT_EQ(foreign.use_count(), 1);
  Array(DType::boolean, {8}, foreign, &device_).to_host();
  EXPECT_EQ(driver_->waits_for_all, 1);
}

TEST_F(GpuMemory, FreesWhatItKeepsBeforeItSaysThatMemoryIsOut) {
  driver_->byte_limit = 4 * mebibyte;
  bytes(3 * mebibyte).address();
  const Array kept = bytes(2 * mebibyte);
  EXPECT_EQ(driver_->bytes_held, 2 * mebibyte);
  EXPECT_ERROR(bytes(3 * mebibyte), GpuError, "out of memory: 3.0 MiB");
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
