#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <vector>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "graph/point_bvh.hpp"
#include "headrace/graphs.hpp"

namespace headrace {
namespace {

/// Keeps each point's distance to those that are chosen, and the greatest of these in each box of
/// the BVH. A new choice changes only the boxes that are nearer to it than that.
class FarthestPoints {
 public:
  explicit FarthestPoints(const graph::PointCloud& points) : points_(points), bvh_(points) {
    for (std::size_t level = 0; level <= bvh_.top(); ++level) {
      std::vector<Farthest>& own = farthest_.emplace_back(bvh_.slots(level));
      for (std::size_t slot = 0; slot < own.size(); ++slot) {
        const std::uint32_t index = bvh_.lowest_index(level, slot);
        own[slot] = {index == UINT32_MAX ? taken : DBL_MAX, index};
      }
    }
  }

  /// Chooses a point, and returns the one to choose next.
  std::uint32_t choose(std::uint32_t index) {
    chosen_ = index;
    return update(bvh_.top(), 0).index;
  }

 private:
  static constexpr std::size_t arity = graph::PointBvh::arity;
  /// Less than the distance of a chosen point's duplicates, which may yet be chosen.
  static constexpr double taken = -1;

  struct Farthest {
    double square;
    std::uint32_t index;
  };

  Farthest update(std::size_t level, std::size_t group) {
    alignas(64) std::array<double, arity> squares;
    bvh_.measure(level, group, points_[chosen_], 0, squares.data());
    Farthest* const own = &farthest_[level][group * arity];
    if (level == 0) {
      for (std::size_t i = 0; i < arity; ++i) {
        own[i].square = std::min(own[i].square, own[i].index == chosen_ ? taken : squares[i]);
      }
    } else {
      std::uint32_t changed = 0;
      for (std::size_t i = 0; i < arity; ++i) {
        changed |= ((squares[i] < own[i].square ? 1U : 0U) | (own[i].index == chosen_ ? 1U : 0U))
                   << i;
      }
      for (; changed != 0; changed &= changed - 1) {
        const int i = std::countr_zero(changed);
        own[i] = update(level - 1, group * arity + i);
      }
    }
    Farthest best{taken, UINT32_MAX};
    for (std::size_t i = 0; i < arity; ++i) best.square = std::max(best.square, own[i].square);
    for (std::size_t i = 0; i < arity; ++i) {
      best.index = std::min(best.index, own[i].index | (own[i].square < best.square ? ~0U : 0U));
    }
    return best;
  }

  const graph::PointCloud& points_;
  graph::PointBvh bvh_;
  /// By level and slot.
  std::vector<std::vector<Farthest>> farthest_;
  std::uint32_t chosen_ = 0;
};

}  // namespace

Array farthest_points(const Array& points, std::int64_t n, std::int64_t start) {
  const graph::PointCloud cloud(points, "points");
  const std::int64_t count = std::ssize(cloud);
  if (n < 1 || n > count) fail("n is {}; it must be from 1 to the number of points, {}", n, count);
  if (start < 0 || start >= count)
    fail("start is {}; it must be a point's index, from 0 to {}", start, count - 1);
  FarthestPoints sampler(cloud);
  const Array result(DType::int64, {n});
  const std::span chosen = result.values<std::int64_t>();
  chosen[0] = start;
  for (std::int64_t i = 1; i < n; ++i) {
    if (i < 256 || i % 256 == 0)
      report_progress("sampling", static_cast<double>(i) / static_cast<double>(n));
    chosen[i] = sampler.choose(static_cast<std::uint32_t>(chosen[i - 1]));
  }
  return result;
}

}  // namespace headrace
