#include <array>
#include <cstdint>
#include <thread>

#include <gtest/gtest.h>

#include "backend/cuda/driver.hpp"

namespace headrace::cuda {
namespace {

class StandIn : public testing::Test {
 protected:
  using Words = std::array<std::uint32_t, 3>;

  StandIn() {
    const Words ones{1, 1, 1};
    driver_->copy(words_, ones.data(), sizeof ones);
  }
  ~StandIn() override { driver_->release(words_, {}); }

  /// Another thread has another stream, which does not wait for this one's.
  Words read_on_another_stream() const {
    Words found{};
    std::jthread([&] { driver_->copy(found.data(), words_, sizeof found); }).join();
    return found;
  }

  std::unique_ptr<Driver> driver_ = host_driver();
  std::uint32_t* words_ = static_cast<std::uint32_t*>(driver_->allocate(sizeof(Words)));
};

TEST_F(StandIn, TheHostCannotReadDeviceMemoryUntilItIsExposed) {
  const volatile std::uint32_t* const word = words_;
  EXPECT_DEATH(static_cast<void>(*word + 1), "");
  driver_->expose(words_);
  EXPECT_EQ(*word, 1);
}

TEST_F(StandIn, WorkRunsOnlyOnceItsStreamIsWaitedFor) {
  Driver::Scratch scratch{words_, 0};
  driver_->accumulate(words_, 3, scratch);
  EXPECT_EQ(read_on_another_stream(), (Words{1, 1, 1}));
  driver_->wait();
  EXPECT_EQ(read_on_another_stream(), (Words{1, 2, 3}));
}

}  // namespace
}  // namespace headrace::cuda
