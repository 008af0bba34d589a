// Searches for the neighbours of many points.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/spatial_order.hpp"
#include "graph/neighbor_search.hpp"
#include "headrace/graphs.hpp"
#include "math/aabb.hpp"

namespace headrace {
namespace {

using graph::NeighborSearch;
using graph::PointBvh;
using graph::PointCloud;

/// By the first three axes.
Buffer<std::uint32_t> morton_order(const PointCloud& points) {
  const auto place_of = [&, dims = points.dims()](std::size_t i) {
    return math::Vec3d{points[i][0], dims > 1 ? points[i][1] : 0, dims > 2 ? points[i][2] : 0};
  };
  math::Aabb box;
  for (std::size_t i = 0; i < points.size(); ++i) box.add(place_of(i));
  return spatial_order(points.size(), box.bounds(), place_of);
}

/// A search of `points` for each of `queries`.
class Searches {
 public:
  /// Without `queries`, each point looks for the others.
  Searches(const Array& points, const Array* queries, std::int64_t most, double radius)
      : points_(points, "points"),
        queries_(queries != nullptr ? PointCloud(*queries, "queries") : points_),
        is_of_others_(queries == nullptr),
        most_(most),
        radius_(radius),
        bvh_(points_) {
    if (queries_.dims() != points_.dims()) {
      fail("points have {} coordinates and queries have {}; give both the same", points_.dims(),
           queries_.dims());
    }
    if (!is_of_others_) query_order_ = morton_order(queries_);
  }

  std::int64_t point_count() const { return static_cast<std::int64_t>(points_.size()); }
  std::int64_t query_count() const { return static_cast<std::int64_t>(queries_.size()); }

  /// Calls `take(task, query, search)` for each query, on any thread. `expect(query)` comes a
  /// little earlier, and may prefetch what that will write.
  template <class Expect, class Take>
  void run(const Expect& expect, const Take& take) const {
    parallel_ranges("searching", queries_.size(), grain, [&](std::size_t begin, std::size_t end) {
      NeighborSearch search(bvh_, most_ + (is_of_others_ ? 1 : 0), radius_);
      const std::span<const std::uint32_t> queries = order();
      for (std::size_t i = begin; i < end; ++i) {
        const std::uint32_t soon = queries[std::min(i + 4, end - 1)];
        __builtin_prefetch(queries_[soon]);
        expect(soon);
        search.find(queries_[queries[i]]);
        take(begin / grain, queries[i], search);
      }
    });
  }

  /// The indices have the shape (rows, E), and only their first row is set.
  NeighborLists lists(std::int64_t rows) const {
    const Array offsets(DType::int64, {query_count() + 1});
    const std::span starts = offsets.values<std::int64_t>();
    std::vector<std::vector<std::uint32_t>> found((queries_.size() + grain - 1) / grain);
    const auto expect = [&](std::uint32_t query) { __builtin_prefetch(&starts[query + 1]); };
    run(expect, [&](std::size_t task, std::uint32_t query, const NeighborSearch& search) {
      std::vector<std::uint32_t>& own = found[task];
      const std::size_t first = own.size();
      own.resize(first + search.count());
      std::size_t end = first;
      for (std::size_t i = 0; i < search.count(); ++i) {
        own[end] = search.index(i);
        end += is_of_others_ && search.index(i) == query ? 0 : 1;
      }
      own.resize(first + std::min(end - first, most_));
      starts[query + 1] = static_cast<std::int64_t>(own.size() - first);
    });

    starts[0] = 0;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    require_room(8.0 * static_cast<double>(rows * starts.back()));
    const Array indices(DType::int64, {rows, starts.back()});
    std::int64_t* const to = indices.values<std::int64_t>().data();
    parallel_ranges("sorting", queries_.size(), grain, [&](std::size_t begin, std::size_t end) {
      const std::uint32_t* from = found[begin / grain].data();
      const std::span<const std::uint32_t> queries = order();
      for (std::size_t i = begin; i < end; ++i) {
        __builtin_prefetch(&starts[queries[std::min(i + 16, end - 1)]]);
        __builtin_prefetch(to + starts[queries[std::min(i + 8, end - 1)]]);
        const std::uint32_t query = queries[i];
        const std::int64_t count = starts[query + 1] - starts[query];
        std::copy_n(from, count, to + starts[query]);
        from += count;
      }
    });
    return {offsets, indices};
  }

 private:
  static constexpr std::size_t grain = 256;

  std::span<const std::uint32_t> order() const {
    return is_of_others_ ? bvh_.order() : std::span(query_order_.data(), query_order_.size());
  }

  PointCloud points_, queries_;
  bool is_of_others_;
  std::size_t most_;
  double radius_;
  PointBvh bvh_;
  Buffer<std::uint32_t> query_order_;
};

Array edges_of(const Searches& searches) {
  const auto [offsets, edges] = searches.lists(2);
  const std::span starts = offsets.values<std::int64_t>();
  std::int64_t* const centres = edges.values<std::int64_t>().data() + starts.back();
  for (std::int64_t centre = 0; centre < searches.query_count(); ++centre) {
    std::fill(centres + starts[centre], centres + starts[centre + 1], centre);
  }
  return edges;
}

std::int64_t checked_count(std::int64_t count, std::string_view name) {
  if (count < 1) fail("{} is {}; it must be at least 1", name, count);
  return count;
}

Searches in_radius(const Array& points, const Array* queries, double radius,
                   std::optional<std::int64_t> most) {
  if (!(radius >= 0)) fail("radius is {}; it must be 0 or more", radius);
  return {points, queries, checked_count(most.value_or(INT64_MAX), "max_neighbors"), radius};
}

}  // namespace

Array knn_graph(const Array& points, std::int64_t k) {
  return edges_of({points, nullptr, checked_count(k, "k"), HUGE_VAL});
}

Array radius_graph(const Array& points, double radius, std::optional<std::int64_t> max_neighbors) {
  return edges_of(in_radius(points, nullptr, radius, max_neighbors));
}

NearestPoints nearest(const Array& points, const Array& queries, std::int64_t k) {
  const Searches searches(points, &queries, checked_count(k, "k"), HUGE_VAL);
  if (k > searches.point_count()) {
    fail("k is {}, and there are only {} points; ask for no more than that", k,
         searches.point_count());
  }
  const bool is_single = points.dtype() == DType::float32 && queries.dtype() == DType::float32;
  require_room(16.0 * static_cast<double>(searches.query_count()) * static_cast<double>(k));
  NearestPoints found{
      Array(DType::int64, {searches.query_count(), k}),
      Array(is_single ? DType::float32 : DType::float64, {searches.query_count(), k})};
  const auto fill = [&, indices = found.indices.values<std::int64_t>()]<class T>(std::span<T> to) {
    const auto expect = [&](std::uint32_t query) {
      __builtin_prefetch(&indices[query * k]);
      __builtin_prefetch(&to[query * k]);
    };
    searches.run(expect,
                 [&](std::size_t /*task*/, std::uint32_t query, const NeighborSearch& search) {
                   for (std::int64_t i = 0; i < k; ++i) {
                     indices[query * k + i] = search.index(i);
                     to[query * k + i] = static_cast<T>(std::sqrt(search.square(i)));
                   }
                 });
  };
  is_single ? fill(found.distances.values<float>()) : fill(found.distances.values<double>());
  return found;
}

NeighborLists within(const Array& points, const Array& queries, double radius,
                     std::optional<std::int64_t> max_neighbors) {
  const auto [offsets, indices] = in_radius(points, &queries, radius, max_neighbors).lists(1);
  return {offsets, indices.reshaped({indices.shape()[1]})};
}

}  // namespace headrace
