#pragma once

#include "kernel/closest_triangle.hpp"
#include "simd/kernels.hpp"
#include "simd/lanes/bvh_access.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// A point to find the closest triangle for, in the BVH's coordinates.
struct LocalQuery {
  math::Vec3f local;
  /// As kernel::slack_at gives it.
  float slack;
};

/// A point and a triangle for each lane, in full precision.
struct Pairs {
  math::Vec3<Doubles> points;
  math::Triangle3<Doubles> triangles;
};

HEADRACE_KERNEL Pairs gather_pairs(const kernel::WideBvhView& bvh, Columns3 points,
                                   const std::uint32_t* rows, const std::uint32_t* triangles) {
  StagedVec3<double> queries;
  StagedVec3<double> corners[3];
  for (std::size_t lane = 0; lane < width; ++lane) {
    const kernel::Corners& face = bvh.faces[triangles[lane]];
    const std::uint32_t row = rows[lane];
    queries.set(lane, {points.x[row], points.y[row], points.z[row]});
    for (int k = 0; k < 3; ++k) corners[k].set(lane, bvh.vertices[face[k]]);
  }
  return {queries.load(), {corners[0].load(), corners[1].load(), corners[2].load()}};
}

inline kernel::Separation<Doubles> exact_separation(const kernel::WideBvhView& bvh, Columns3 points,
                                                    const std::uint32_t* rows,
                                                    const std::uint32_t* triangles) {
  const Pairs pairs = gather_pairs(bvh, points, rows, triangles);
  return kernel::exact_separation(bvh, pairs.triangles, pairs.points);
}

/// Finds the closest triangle for one group of points.
///
/// The search is in single precision, with enough slack that rounding never rules out the closest
/// triangle. With T = double, all triangles within the slack of the best are then compared in
/// full precision. Of equal distances the first in leaf order wins, so the path taken cannot change
/// the result.
template <class T>
class ClosestSearch {
 public:
  /// For the `count` rows in `rows`. Unless `ties` is null, each row's is shown every triangle
  /// within the slack of the best. Only they and full precision read `points`.
  ClosestSearch(const kernel::WideBvhView& bvh, const LocalQuery* queries, Columns3 points,
                const std::uint32_t* rows, std::size_t count, kernel::TieBreak* ties = nullptr)
      : bvh_(bvh), points_(points), rows_(rows), ties_(ties) {
    for (std::size_t query = 0; query < group_size; ++query) {
      const LocalQuery& given = queries[rows[at_most(query, count - 1)]];
      local_[query] = given.local;
      slack_[query] = given.slack;
      Floats(HUGE_VALF).store(upper_[query]);
      Floats(HUGE_VALF).store(found_[query]);
      Words(0).store(found_by_[query]);
      best_[query] = {HUGE_VAL, 0};
    }
  }

  /// A query that has no triangle within this distance then gets any triangle.
  void limit_to(float reach) {
    for (auto& lanes : upper_) lanes[0] = reach * reach;
  }

  /// The visits, all to one level and in order for each query, must lead to every triangle that can
  /// be closest.
  void descend(int level, const Visit* visits, std::size_t count) {
    for (std::size_t first = 0; first < count; first += visits_at_once) {
      const std::size_t size = at_most(visits_at_once, count - first);
      if (level == bvh_.depth) {
        visit_leaves(visits + first, size);
      } else {
        Visit next[visits_at_once * width];
        descend(level + 1, next, visit_nodes(visits + first, size, next));
      }
    }
  }

  std::uint32_t closest_to(std::size_t query) const {
    if constexpr (!is_single) return best_[query].triangle;
    const Floats found = Floats::load(found_[query]);
    const Words triangles = (Words::load(found_by_[query]) >> query_bits) * Words(width);
    return least(select(found <= Floats(least(found)), triangles + Words::iota(), Words(~0U)));
  }

 private:
  static constexpr bool is_single = std::is_same_v<T, float>;

  struct Best {
    double squared;
    std::uint32_t triangle;
  };

  /// Returns the number of visits written to `next`.
  std::size_t visit_nodes(const Visit* visits, std::size_t count, Visit* next) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t query = query_of(visits[i]);
      const auto range = distance_range(load_boxes(node_fields(bvh_, target_of(visits[i]))),
                                        math::to_vec3<Floats>(local_[query]));
      range.least_squared.store(lower_[i]);
      min(range.most_squared, Floats::load(upper_[query])).store(upper_[query]);
    }
    set_limits();

    Visit* end = next;
    for (std::size_t i = 0; i < count; ++i) {
      const auto is_near = Floats::load(lower_[i]) <= Floats(limit_[query_of(visits[i])]);
      end = append_children(bvh_, visits[i], is_near, end);
    }
    return end - next;
  }

  void visit_leaves(const Visit* visits, std::size_t count) {
    const bool compares_exactly = !is_single || ties_ != nullptr;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t query = query_of(visits[i]);
      const auto offset = offset_from(load_triangles(leaf_fields(bvh_, target_of(visits[i]))),
                                      math::to_vec3<Floats>(local_[query]));
      const Floats squared = dot(offset, offset);
      const Floats before = Floats::load(found_[query]);
      min(squared, before).store(found_[query]);
      if constexpr (is_single) {
        // A query meets leaves in order, so a tie leaves the first.
        select(squared < before, Words(visits[i]), Words::load(found_by_[query]))
            .store(found_by_[query]);
      }
      if (compares_exactly) squared.store(lower_[i]);
    }
    if (compares_exactly) compare_exactly(visits, count);
  }

  void compare_exactly(const Visit* visits, std::size_t visit_count) {
    set_limits();
    // A place is a visit's position in the list times `width`, plus a lane.
    std::uint32_t places[visits_at_once * width];
    std::uint32_t* end = places;
    for (std::size_t i = 0; i < visit_count; ++i) {
      end = append_if(Floats::load(lower_[i]) <= Floats(limit_[query_of(visits[i])]), i * width, 0,
                      end);
    }
    const std::size_t count = end - places;
    for (std::size_t first = 0; first < count; first += width) {
      std::uint32_t queries[width];
      std::uint32_t rows[width];
      std::uint32_t triangles[width];
      for (std::size_t lane = 0; lane < width; ++lane) {
        const std::uint32_t place = places[at_most(first + lane, count - 1)];
        queries[lane] = query_of(visits[place / width]);
        rows[lane] = rows_[queries[lane]];
        triangles[lane] = target_of(visits[place / width]) * width + place % width;
      }
      const auto offset = exact_separation(bvh_, points_, rows, triangles).offset;
      double squared[width];
      dot(offset, offset).store(squared);
      for (std::size_t lane = 0; lane < width; ++lane) {
        Best& best = best_[queries[lane]];
        best.triangle = squared[lane] < best.squared ? triangles[lane] : best.triangle;
        best.squared = math::min(squared[lane], best.squared);
      }
      for (std::size_t lane = 0; ties_ != nullptr && lane < at_most(width, count - first); ++lane) {
        ties_[rows[lane]].consider(bvh_, triangles[lane], squared[lane]);
      }
    }
  }

  HEADRACE_KERNEL void set_limits() {
    for (std::size_t query = 0; query < group_size; ++query) {
      limit_[query] = least(min(Floats::load(upper_[query]), Floats::load(found_[query])));
    }
    for (std::size_t first = 0; first < group_size; first += width) {
      kernel::search_limit(Floats::load(limit_ + first), Floats::load(slack_ + first))
          .store(limit_ + first);
    }
  }

  const kernel::WideBvhView& bvh_;
  Columns3 points_;
  const std::uint32_t* rows_;
  kernel::TieBreak* ties_;

  // For each query. Distances are squared, in the BVH's coordinates.
  math::Vec3f local_[group_size];
  float slack_[group_size];
  alignas(64) float upper_[group_size][width];  // The least lane bounds the distance from above.
  alignas(64) float found_[group_size][width];  // The least in each lane of the leaves so far.
  alignas(64) Visit found_by_[group_size][width];
  float limit_[group_size];  // Whatever is farther can be ruled out.
  Best best_[group_size];    // In full precision.

  alignas(64) float lower_[visits_at_once][width];  // For each visit, of each child.
};

/// Appends a query's visits to the list's targets. May write a vector past them.
HEADRACE_KERNEL Visit* append_visits(const Shortlist& list, std::size_t query, Visit* end) {
  std::size_t done = 0;
  do {
    ((Words::load(list.targets + done) << query_bits) | Words(query)).store(end + done);
  } while ((done += width) < list.count);
  return end + list.count;
}

}  // namespace headrace::simd::HEADRACE_SIMD
