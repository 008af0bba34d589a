#include "graph/point_bvh.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace headrace::graph {
namespace {

constexpr std::size_t arity = PointBvh::arity;

/// Orders points with the kernel that splits a mesh's triangles, which sees three axes in single
/// precision. Each node of the BVH chooses those axes and their scale afresh, so neither further
/// dimensions nor a far outlier spoil the order.
class Clusterer {
 public:
  Clusterer(const PointCloud& points, std::uint32_t* ids)
      : points_(points), positions_(3 * points.size()), ids_(ids) {}

  /// Divides the points of a node into children of `child_size`, and so on down.
  void divide(std::size_t first, std::size_t count, std::size_t child_size) {
    if (child_size < arity || count <= arity) return;
    if (count > child_size) {
      if (!project(first, count)) return;
      Buffer<float> spare(simd::room_to_split(count));
      halve(first, count, child_size, spare.data());
    }
    const auto divide_child = [&](std::size_t begin, std::size_t end) {
      divide(first + begin, end - begin, child_size / arity);
    };
    if (child_size >= 4096) return parallel_ranges("indexing", count, child_size, divide_child);
    for (std::size_t begin = 0; begin < count; begin += child_size) {
      divide_child(begin, std::min(count, begin + child_size));
    }
  }

 private:
  simd::Items items() {
    float* const x = positions_.data();
    return {{x, x + points_.size(), x + 2 * points_.size()}, ids_};
  }

  /// Sets positions between -1 and 1. Returns false if the points are all in one place.
  bool project(std::size_t first, std::size_t count) {
    const std::span<const std::uint32_t> ids(ids_ + first, count);
    const double* const origin = points_[ids[count / 2]];
    std::array<std::pair<double, std::size_t>, 3> widest{};
    for (std::size_t axis = 0; axis < points_.dims(); ++axis) {
      double reach = 0;
      for (const std::uint32_t id : ids)
        reach = std::max(reach, std::abs(points_[id][axis] - origin[axis]));
      auto& narrowest = *std::ranges::min_element(widest);
      if (reach > narrowest.first) narrowest = {reach, axis};
    }
    const double scale = 1 / std::ranges::max(widest).first;
    if (!std::isfinite(scale)) return false;
    for (int i = 0; i < 3; ++i) {
      const auto [reach, axis] = widest[i];
      const double factor = reach > 0 ? scale : 0;
      std::ranges::transform(ids, items().positions[i] + first, [&, at = axis](std::uint32_t id) {
        return static_cast<float>((points_[id][at] - origin[at]) * factor);
      });
    }
    return true;
  }

  void halve(std::size_t first, std::size_t count, std::size_t child_size, float* spare) {
    if (count <= child_size) return;
    const std::size_t lower = std::bit_floor(count - 1);
    simd::kernels().split_items(items().from(first), count, lower, spare);
    halve(first, lower, child_size, spare);
    halve(first + lower, count - lower, child_size, spare);
  }

  const PointCloud& points_;
  Buffer<float> positions_;
  std::uint32_t* ids_;
};

/// The points' indices, in an order in which every node's points are one run.
Buffer<std::uint32_t> clustered(const PointCloud& points) {
  Buffer<std::uint32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::size_t child_size = 1;
  while (child_size * arity < order.size()) child_size *= arity;
  Clusterer(points, order.data()).divide(0, order.size(), child_size);
  return order;
}

}  // namespace

PointCloud::PointCloud(const Array& points, std::string_view name) {
  const Array::Extents& shape = points.shape();
  if (shape.size() != 2 || shape[0] > INT32_MAX || shape[1] < 1 || shape[1] > 1 << 24) {
    fail("{} must have the shape (N, dims), with N below 2^31, not ({})", name,
         fmt::join(shape, ", "));
  }
  array_ = points.as(DType::float64);
  const std::span values = array_.values<const double>();
  data_ = values.data();
  size_ = shape[0];
  dims_ = shape[1];
  const auto bad = std::ranges::find_if(values, [](double x) { return !(std::abs(x) <= 1e150); });
  if (bad == values.end()) return;
  fail("{}: point {} has the coordinate {}; each must be finite, and at most 1e150 in size", name,
       (bad - values.begin()) / dims_, *bad);
}

PointBvh::PointBvh(const PointCloud& points) : size_(points.size()), dims_(points.dims()) {
  const Buffer<std::uint32_t> order = clustered(points);
  Level& leaves = levels_.emplace_back(empty_level(size_, false));
  parallel_ranges("indexing", size_, 1 << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      leaves.lowest[slot] = order[slot];
      double* const to = &leaves.low[slot / arity * arity * dims_ + slot % arity];
      for (std::size_t axis = 0; axis < dims_; ++axis) to[axis * arity] = points[order[slot]][axis];
    }
  });
  while (slots(top()) > arity) levels_.push_back(level_above(levels_.back()));
}

/// Only the last group, which may have empty slots, is initialised.
PointBvh::Level PointBvh::empty_level(std::size_t used, bool has_boxes) const {
  const std::size_t count = std::max<std::size_t>((used + arity - 1) / arity, 1) * arity;
  Level level{Buffer<double>(count * dims_), Buffer<double>(has_boxes ? count * dims_ : 0),
              Buffer<std::uint32_t>(count)};
  std::fill_n(level.low.end() - arity * dims_, arity * dims_, HUGE_VAL);
  if (has_boxes) std::fill_n(level.box_high.end() - arity * dims_, arity * dims_, HUGE_VAL);
  std::fill_n(level.lowest.end() - arity, arity, UINT32_MAX);
  return level;
}

PointBvh::Level PointBvh::level_above(const Level& below) const {
  const std::size_t groups = below.lowest.size() / arity;
  Level level = empty_level(groups, true);
  for (std::size_t group = 0; group < groups; ++group) {
    const std::span indices(&below.lowest[group * arity], arity);
    const std::size_t used = arity - std::ranges::count(indices, UINT32_MAX);
    level.lowest[group] = std::ranges::min(indices);
    for (std::size_t axis = 0; axis < dims_; ++axis) {
      const std::size_t from = (group * dims_ + axis) * arity;
      const std::size_t to = (group / arity * dims_ + axis) * arity + group % arity;
      level.low[to] = std::ranges::min(std::span(&below.low[from], used));
      level.box_high[to] = std::ranges::max(std::span(below.high() + from, used));
    }
  }
  return level;
}

}  // namespace headrace::graph
