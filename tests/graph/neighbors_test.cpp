// Searches on a line of whole numbers, where every answer is known and most distances tie.

#include <gtest/gtest.h>

#include "headrace/graphs.hpp"

namespace headrace {
namespace {

Array whole_numbers(std::int64_t count) {
  Array points(DType::float32, {count, 1});
  for (std::int64_t i = 0; i < count; ++i) points.values<float>()[i] = static_cast<float>(i);
  return points;
}

TEST(Neighbors, OfWholeNumbers) {
  for (const std::int64_t count : {1, 17, 256, 4099}) {
    const Array points = whole_numbers(count);
    const NearestPoints all = nearest(points, whole_numbers(1), count);
    for (std::int64_t i = 0; i < count; ++i) EXPECT_EQ(all.indices.values<std::int64_t>()[i], i);
    EXPECT_EQ(std::ssize(within(points, points, 1).indices), 3 * count - 2);
    const Array edges = knn_graph(points, 1);
    for (std::int64_t i = 1; i < count; ++i) EXPECT_EQ(edges.values<std::int64_t>()[i], i - 1);
  }
}

TEST(Neighbors, FarthestPointsHalveALine) {
  const Array chosen = farthest_points(whole_numbers(4097), 4097);
  const std::span indices = chosen.values<std::int64_t>();
  EXPECT_EQ(std::vector(indices.begin(), indices.begin() + 5),
            (std::vector<std::int64_t>{0, 4096, 2048, 1024, 3072}));
  EXPECT_EQ(indices.back(), 4095);
}

}  // namespace
}  // namespace headrace
