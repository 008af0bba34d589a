#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <vector>

#include <fmt/ranges.h>
#include <nanoflann.hpp>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "headrace/graphs.hpp"

namespace headrace {
namespace {

/// nanoflann's dataset adaptor.
struct Cloud {
  std::vector<double> coordinates;
  std::size_t dims;

  std::span<const double> at(std::size_t point) const { return {&coordinates[point * dims], dims}; }

  std::size_t kdtree_get_point_count() const { return coordinates.size() / dims; }
  double kdtree_get_pt(std::size_t point, std::size_t axis) const {
    return coordinates[point * dims + axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

/// Sorts by coordinates, then index. Duplicate points become adjacent, and consecutive queries
/// reuse much of the tree from the processor's cache.
std::vector<std::uint32_t> sorted_points(const Cloud& cloud) {
  std::vector<std::uint32_t> order(cloud.kdtree_get_point_count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(cloud.at(a), cloud.at(b));
  });
  return order;
}

/// Ties go to the lowest index, so only the first `most + 1` duplicates of a point can be
/// neighbours. If the rest were in the k-d tree, as with zero padding, each query would visit all.
std::vector<std::uint32_t> candidates_among(const Cloud& cloud,
                                            const std::vector<std::uint32_t>& sorted,
                                            std::size_t most) {
  std::vector<std::uint32_t> kept;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i <= most || !std::ranges::equal(cloud.at(sorted[i]), cloud.at(sorted[i - most - 1]))) {
      kept.push_back(sorted[i]);
    }
  }
  return kept;
}

/// A result set ordered by squared distance, then index. nanoflann's own break ties by tree order.
class Nearest {
 public:
  using DistanceType = double;
  using Found = std::pair<double, std::uint32_t>;

  /// `indices` maps each of the k-d tree's points to its index in the cloud.
  Nearest(std::span<const std::uint32_t> indices, std::size_t most, double radius)
      : indices_(indices), most_(most), reach_(radius * radius) {}

  void start(std::uint32_t centre) {
    centre_ = centre;
    found_.clear();
    bound_ = {reach_, UINT32_MAX};
  }
  const std::vector<Found>& sorted() {
    sort();
    return found_;
  }

  // NOLINTBEGIN(readability-identifier-naming): nanoflann calls these.
  bool addPoint(double distance, std::uint32_t slot) {
    const Found point{distance, indices_[slot]};
    if (point.second == centre_ || point > bound_) return true;
    if (found_.size() < most_) {
      found_.push_back(point);
      if (found_.size() < most_) return true;
      std::sort(found_.begin(), found_.end());
    } else {
      auto place = found_.end() - 1;
      for (; place != found_.begin() && point < place[-1]; --place) *place = place[-1];
      *place = point;
    }
    bound_ = found_.back();
    return true;
  }
  /// Slightly enlarged, so that neither a strict comparison nor rounding in the tree hides a tie.
  double worstDist() const {
    return bound_.first * (1 + 1e-12) + std::numeric_limits<double>::min();
  }
  // NOLINTEND(readability-identifier-naming)
  bool full() const { return true; }
  void sort() {
    if (found_.size() < most_) std::sort(found_.begin(), found_.end());
  }

 private:
  std::span<const std::uint32_t> indices_;
  std::size_t most_;
  double reach_;
  std::uint32_t centre_ = 0;
  Found bound_;
  std::vector<Found> found_;
};

template <int dims>
Array search(const Cloud& cloud, std::size_t most, double radius) {
  const std::vector<std::uint32_t> centres = sorted_points(cloud);
  const std::vector<std::uint32_t> indices = candidates_among(cloud, centres, most);
  Cloud candidates{{}, cloud.dims};
  candidates.coordinates.reserve(indices.size() * cloud.dims);
  for (const std::uint32_t index : indices) {
    std::ranges::copy(cloud.at(index), std::back_inserter(candidates.coordinates));
  }
  using Metric = nanoflann::L2_Simple_Adaptor<double, Cloud>;
  const nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud, dims> tree(
      static_cast<int>(cloud.dims), candidates, nanoflann::KDTreeSingleIndexAdaptorParams(16));

  constexpr std::size_t grain = 256;
  const std::size_t count = centres.size();
  std::vector<std::vector<std::uint32_t>> neighbors((count + grain - 1) / grain);
  std::vector<std::int64_t> starts(count + 1);
  parallel_ranges("searching", count, grain, [&](std::size_t begin, std::size_t end) {
    Nearest nearest(indices, most, radius);
    for (const std::uint32_t centre : std::span(centres).subspan(begin, end - begin)) {
      nearest.start(centre);
      tree.findNeighbors(nearest, cloud.at(centre).data(), {});
      const auto& found = nearest.sorted();
      starts[centre + 1] = std::ssize(found);
      for (const auto& point : found) neighbors[begin / grain].push_back(point.second);
    }
  });

  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Array edges(DType::int64, {2, starts.back()});
  std::int64_t* to = edges.values<std::int64_t>().data();
  const std::uint32_t* from = nullptr;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % grain == 0) from = neighbors[i / grain].data();
    const std::int64_t first = starts[centres[i]];
    const std::int64_t degree = starts[centres[i] + 1] - first;
    std::copy_n(from, degree, to + first);
    std::fill_n(to + starts.back() + first, degree, centres[i]);
    from += degree;
  }
  return edges;
}

/// The edges to each point from the nearest `most` others within `radius`.
Array neighbor_edges(const Array& points, std::int64_t most, double radius) {
  const Array::Extents& shape = points.shape();
  if (shape.size() != 2 || shape[0] > INT32_MAX || shape[1] < 1 || shape[1] > INT32_MAX) {
    fail("points must have the shape (N, dims), with N below 2^31, not ({})",
         fmt::join(shape, ", "));
  }
  if (shape[0] < 2) return {DType::int64, {2, 0}};
  const Array wide = points.as(DType::float64);
  const std::span values = wide.values<double>();
  const std::size_t dims = shape[1];
  // 1-D and 2-D points are padded to 3-D, whose k-d tree is faster than the general one.
  Cloud cloud{{}, std::max<std::size_t>(dims, 3)};
  cloud.coordinates.resize(shape[0] * cloud.dims);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(std::abs(values[i]) <= 1e150)) {
      fail("point {} has the coordinate {}; each must be finite, and at most 1e150 in size",
           i / dims, values[i]);
    }
    cloud.coordinates[i / dims * cloud.dims + i % dims] = values[i];
  }
  return cloud.dims == 3 ? search<3>(cloud, most, radius) : search<-1>(cloud, most, radius);
}

}  // namespace

Array knn_graph(const Array& points, std::int64_t k) {
  if (k < 1) fail("k is {}; it must be at least 1", k);
  return neighbor_edges(points, k, HUGE_VAL);
}

Array radius_graph(const Array& points, double radius, std::optional<std::int64_t> max_neighbors) {
  const std::int64_t most = max_neighbors.value_or(INT64_MAX);
  if (most < 1) fail("max_neighbors is {}; it must be at least 1", most);
  if (!(radius >= 0)) fail("radius is {}; it must be 0 or more", radius);
  return neighbor_edges(points, most, radius);
}

}  // namespace headrace
