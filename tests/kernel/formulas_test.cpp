#include <cmath>
#include <numbers>
#include <random>

#include <Random123/philox.h>
#include <gtest/gtest.h>

#include "kernel/crossing.hpp"
#include "kernel/flat_triangle.hpp"
#include "kernel/philox.hpp"
#include "math/circle.hpp"

namespace headrace::kernel {
namespace {

TEST(Philox, EqualsItsAuthorsImplementation) {
  std::mt19937 random(1);
  const auto word = [&] { return static_cast<std::uint32_t>(random()); };
  for (int trial = 0; trial < 100; ++trial) {
    const r123::Philox4x32::ctr_type counter{{word(), word(), word(), word()}};
    const r123::Philox4x32::key_type key{{word(), word()}};
    const auto theirs = r123::Philox4x32()(counter, key);
    const auto ours = philox<std::uint32_t>({{counter[0], counter[1], counter[2], counter[3]}},
                                            std::uint64_t{key[1]} << 32 | key[0]);
    for (int i = 0; i < 4; ++i) EXPECT_EQ(ours.word[i], theirs[i]);
  }
}

TEST(Circle, EqualsTheLibrarysSineAndCosine) {
  for (int i = -2048; i <= 2048; ++i) {
    const long double angle = 2 * std::numbers::pi_v<long double> * i / 1024;
    EXPECT_NEAR(on_unit_circle(i / 1024.0).x, std::cos(angle), 3e-16);
    EXPECT_NEAR(on_unit_circle(i / 1024.0).y, std::sin(angle), 3e-16);
  }
}

TEST(Triangle, OneWithNoAreaIsItsSegmentOrPoint) {
  const Vec3d a{1, 1, 1};
  const auto distance = [&](const Vec3d& b, const Vec3d& c, const Vec3d& p) {
    return length(offset_from(kernel::flatten(a, b, c, 1e-20), p));
  };
  EXPECT_NEAR(distance({2, 2, 2}, {4, 4, 4}, {5, 5, 5}), std::sqrt(3), 1e-14);
  EXPECT_NEAR(distance({2, 2, 2}, {4, 4, 4}, {2, 4, 3}), std::sqrt(2), 1e-14);
  EXPECT_NEAR(distance(a, {1, 1, 3}, {1, 1, 0}), 1, 1e-14);
  EXPECT_NEAR(distance(a, a, {1, 4, 5}), 5, 1e-14);
}

TEST(Crossing, AFanIsCrossedOnceEvenThroughItsHubAndSpokes) {
  const Vec3d rim[] = {{1, 0, 1}, {1, 1, 1}, {0, 1, 1}, {-1, 0, 1}, {0, -1, 1}};
  for (const Vec3d start : {Vec3d{0, 0, 0}, {0.5, 0, 0}, {0.1, 0.1, 0}, {0, -0.3, 0}}) {
    int up = 0;
    int down = 0;
    for (int i = 0; i < 5; ++i) {
      up += crossing({start, 2, 2}, {0, 0, 1}, rim[i], rim[(i + 1) % 5]);
      down += crossing({start + Vec3d{0, 0, 2}, -2, 2}, {0, 0, 1}, rim[i], rim[(i + 1) % 5]);
    }
    EXPECT_EQ(up, 1);
    EXPECT_EQ(down, -1);
  }
}

}  // namespace
}  // namespace headrace::kernel
