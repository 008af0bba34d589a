#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/memory.hpp"
#include "headrace/array.hpp"
#include "simd/kernels.hpp"

namespace headrace::graph {

/// Checked points of any dimension.
class PointCloud {
 public:
  /// Throws InvalidInput, which calls the array `name`, unless it is (N, dims) and finite.
  PointCloud(const Array& points, std::string_view name);

  std::size_t size() const { return size_; }
  std::size_t dims() const { return dims_; }
  const double* operator[](std::size_t point) const { return data_ + point * dims_; }

 private:
  Array array_;
  const double* data_;
  std::size_t size_, dims_;
};

/// A wide BVH of points, without pointers. Level 0 has a slot for each point. Every run of
/// simd::point_group slots is a group, and slot g of the next level has the box around group g. The
/// top level is one group.
///
/// A box's squared distance is summed as a point's is. Rounding keeps the order of numbers, so no
/// point is found nearer than its box, and searches are exact without any slack.
class PointBvh {
 public:
  static constexpr std::size_t arity = simd::point_group;

  explicit PointBvh(const PointCloud& points);

  std::size_t dims() const { return dims_; }
  std::size_t top() const { return levels_.size() - 1; }
  std::size_t slots(std::size_t level) const { return levels_[level].lowest.size(); }
  /// The lowest index among the points in a slot. An empty slot is infinitely far from everything.
  std::uint32_t lowest_index(std::size_t level, std::size_t slot) const {
    return levels_[level].lowest[slot];
  }
  /// The points' indices in the order of their slots.
  std::span<const std::uint32_t> order() const { return {levels_[0].lowest.data(), size_}; }

  /// As Kernels::near_boxes, for the slots of a group.
  simd::NearBoxes measure(std::size_t level, std::size_t group, const double* point, double reach,
                          double* squares) const {
    const Level& own = levels_[level];
    const std::size_t first = group * arity * dims_;
    return kernels_.near_boxes(&own.low[first], own.high() + first, dims_, point, reach, squares);
  }
  /// As Kernels::near_points, for a group of level 0.
  std::size_t collect(std::size_t group, const double* point, double reach, double* squares,
                      std::uint32_t* indices) const {
    return kernels_.near_points(&levels_[0].low[group * arity * dims_],
                                &levels_[0].lowest[group * arity], dims_, point, reach, squares,
                                indices);
  }

 private:
  struct Level {
    const double* high() const { return (box_high.size() > 0 ? box_high : low).data(); }

    /// Group by group, a run of `arity` for each axis. A point is its own box's high corner.
    Buffer<double> low, box_high;
    Buffer<std::uint32_t> lowest;
  };

  Level empty_level(std::size_t used, bool has_boxes) const;
  Level level_above(const Level& below) const;

  std::size_t size_, dims_;
  std::vector<Level> levels_;
  const simd::Kernels& kernels_ = simd::kernels();
};

}  // namespace headrace::graph
