#pragma once

#include "cpu/kernels.hpp"
#include "cpu/simd/tree_access.hpp"

namespace headrace::cpu::HEADRACE_SIMD {

/// Finds the nearest triangle for one group of points, and from it their distance and gradient.
///
/// The search is in single precision, with enough slack that rounding never rules out the nearest
/// triangle. With T = double, all triangles within the slack of the best are then compared in
/// full precision. Ties go to the first in leaf order, so the path taken cannot change the result.
template <class T>
class DistanceSearch {
 public:
  DistanceSearch(const kernel::TreeView& tree, Columns3 points, std::size_t count)
      : tree_(tree), points_(points), count_(count) {
    Visit roots[group_size];
    for (std::size_t query = 0; query < group_size; ++query) {
      const std::size_t row = at_most(query, count - 1);
      const kernel::Vec3d local = (point(row) - tree.centre) * tree.scale;
      const double size = kernel::max(kernel::max(1.0, kernel::abs(local.x)),
                                      kernel::max(kernel::abs(local.y), kernel::abs(local.z)));
      const double pull = size > kernel::TreeView::farthest ? kernel::TreeView::farthest / size : 1;
      local_[query] = kernel::to_vec3<float>(local * pull);
      pull_[query] = pull;
      slack_[query] = kernel::TreeView::slack * static_cast<float>(size * pull);
      Floats(HUGE_VALF).store(upper_[query]);
      limit_[query] = HUGE_VALF;
      nearest_[query] = HUGE_VALF;
      best_[query] = {static_cast<T>(HUGE_VAL), 0};
      roots[query] = query;
    }
    descend(0, roots, count);
  }

  void write(double* sdf, Columns3 gradient) const {
    for (std::size_t first = 0; first < count_; first += width) {
      Candidate winners[width];
      for (std::size_t lane = 0; lane < width; ++lane) {
        const auto query = static_cast<std::uint32_t>(at_most(first + lane, count_ - 1));
        winners[lane] = {query, best_[query].triangle};
      }
      const auto [frame, offset] = measure(winners);
      const Real distance = length(offset);
      const Doubles sign = Doubles::load(sdf + first);
      (sign * in_world_units(distance, first)).store(sdf + first);
      if (gradient.x == nullptr) continue;

      // Within rounding of the surface the offset is noise, and the normal is the slope.
      const Real on_surface(is_single ? 0x1p-22 : 0x1p-48 / tree_.scale);
      const kernel::Vec3<Real> away = frame.vector_out(offset * (Real(1) / distance));
      const auto is_clear = widen(distance - on_surface) > Doubles(0);
      store(select(is_clear, widen(away) * sign, -widen(frame.axes[2])), gradient, first);
    }
  }

 private:
  using Real = Lanes<T>;
  static constexpr bool is_single = std::is_same_v<T, float>;

  struct Candidate {
    std::uint32_t query, triangle;
  };
  struct Best {
    T squared;
    std::uint32_t triangle;
  };
  struct Measured {
    kernel::Frame<Real> frame;
    kernel::Vec3<Real> offset;
  };

  HEADRACE_KERNEL kernel::Vec3d point(std::size_t row) const {
    return {points_.x[row], points_.y[row], points_.z[row]};
  }

  HEADRACE_KERNEL static Doubles widen(Real a) {
    return each_lane<double>(a, [](T x) { return x; });
  }
  HEADRACE_KERNEL static kernel::Vec3<Doubles> widen(const kernel::Vec3<Real>& a) {
    return {widen(a.x), widen(a.y), widen(a.z)};
  }
  HEADRACE_KERNEL Doubles in_world_units(Real distance, std::size_t first) const {
    if constexpr (is_single) {
      return widen(distance) / (Doubles::load(pull_ + first) * Doubles(tree_.scale));
    } else {
      return distance;
    }
  }

  void descend(int level, const Visit* visits, std::size_t count) {
    for (std::size_t first = 0; first < count; first += visits_at_once) {
      const std::size_t size = at_most(visits_at_once, count - first);
      if (level == tree_.depth) {
        visit_leaves(visits + first, size);
      } else {
        Visit next[visits_at_once * width];
        descend(level + 1, next, visit_nodes(visits + first, size, next));
      }
    }
  }

  /// Returns the number of visits written to `next`.
  std::size_t visit_nodes(const Visit* visits, std::size_t count, Visit* next) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t query = query_of(visits[i]);
      const auto range = distance_range(load_boxes(node_fields(tree_, target_of(visits[i]))),
                                        kernel::to_vec3<Floats>(local_[query]));
      range.least_squared.store(lower_[i]);
      min(range.most_squared, Floats::load(upper_[query])).store(upper_[query]);
    }
    for (std::size_t query = 0; query < group_size; ++query) {
      limit_[query] = least(Floats::load(upper_[query]));
    }
    add_slack(limit_);

    Visit* end = next;
    for (std::size_t i = 0; i < count; ++i) {
      end = append_if(Floats::load(lower_[i]) <= Floats(limit_[query_of(visits[i])]),
                      child_visits(tree_, visits[i]), end);
    }
    return end - next;
  }

  void visit_leaves(const Visit* visits, std::size_t count) {
    float found[group_size][width];
    for (std::size_t query = 0; query < group_size; ++query) {
      Floats(nearest_[query]).store(found[query]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t query = query_of(visits[i]);
      const auto offset = offset_from(load_triangles(leaf_fields(tree_, target_of(visits[i]))),
                                      kernel::to_vec3<Floats>(local_[query]));
      const Floats squared = dot(offset, offset);
      squared.store(lower_[i]);
      min(squared, Floats::load(found[query])).store(found[query]);
    }
    for (std::size_t query = 0; query < group_size; ++query) {
      limit_[query] = nearest_[query] = least(Floats::load(found[query]));
      min(Floats::load(found[query]), Floats::load(upper_[query])).store(upper_[query]);
    }
    if constexpr (!is_single) add_slack(limit_);

    std::uint32_t places[visits_at_once * width];
    std::uint32_t* end = places;
    for (std::size_t i = 0; i < count; ++i) {
      end = append_if(Floats::load(lower_[i]) <= Floats(limit_[query_of(visits[i])]),
                      Words(i * width) + Words::iota(), end);
    }
    choose_among(visits, places, end - places);
  }

  /// A place is a visit's position in the list times `width`, plus a lane.
  void choose_among(const Visit* visits, const std::uint32_t* places, std::size_t count) {
    const auto candidate_at = [&](std::size_t i) -> Candidate {
      const Visit visit = visits[places[i] / width];
      return {query_of(visit),
              static_cast<std::uint32_t>(target_of(visit) * width + places[i] % width)};
    };
    if constexpr (is_single) {
      for (std::size_t i = 0; i < count; ++i) {
        offer(candidate_at(i), lower_[places[i] / width][places[i] % width]);
      }
    } else {
      for (std::size_t first = 0; first < count; first += width) {
        Candidate candidates[width];
        for (std::size_t lane = 0; lane < width; ++lane) {
          candidates[lane] = candidate_at(at_most(first + lane, count - 1));
        }
        const kernel::Vec3<Real> offset = measure(candidates).offset;
        T squared[width];
        dot(offset, offset).store(squared);
        for (std::size_t lane = 0; lane < width; ++lane) offer(candidates[lane], squared[lane]);
      }
    }
  }

  HEADRACE_KERNEL void offer(Candidate candidate, T squared) {
    Best& best = best_[candidate.query];
    const bool wins = (squared < best.squared) |
                      ((squared == best.squared) & (candidate.triangle < best.triangle));
    best.triangle = wins ? candidate.triangle : best.triangle;
    best.squared = kernel::min(squared, best.squared);
  }

  /// Squared distances become the squares of those distances plus the slack.
  HEADRACE_KERNEL void add_slack(float* squared) const {
    for (std::size_t first = 0; first < group_size; first += width) {
      const Floats limit = sqrt(Floats::load(squared + first)) + Floats::load(slack_ + first);
      (limit * limit).store(squared + first);
    }
  }

  Measured measure(const Candidate* candidates) const {
    StagedVec3<T> queries;
    kernel::FlatTriangle<Real> triangles;
    if constexpr (is_single) {
      float fields[kernel::TreeView::triangle_fields * width];
      for (std::size_t lane = 0; lane < width; ++lane) {
        const auto [query, triangle] = candidates[lane];
        queries.set(lane, local_[query]);
        const float* source = leaf_fields(tree_, triangle / width) + triangle % width;
        for (int field = 0; field < kernel::TreeView::triangle_fields; ++field) {
          fields[field * width + lane] = source[field * width];
        }
      }
      triangles = load_triangles(fields);
    } else {
      StagedVec3<T> sides[2];
      for (std::size_t lane = 0; lane < width; ++lane) {
        const auto& face = tree_.faces[candidates[lane].triangle].vertex;
        const kernel::Vec3d origin = tree_.vertices[face[0]];
        queries.set(lane, point(candidates[lane].query) - origin);
        for (int k = 0; k < 2; ++k) sides[k].set(lane, tree_.vertices[face[k + 1]] - origin);
      }
      triangles = kernel::flatten<Real>({Real(0), Real(0), Real(0)}, sides[0].load(),
                                        sides[1].load(), Real(0x1p-60 / tree_.scale));
    }
    return {triangles.frame, offset_from(triangles, queries.load())};
  }

  const kernel::TreeView& tree_;
  Columns3 points_;
  std::size_t count_;

  // For each query. Distances are squared, in the tree's coordinates.
  kernel::Vec3f local_[group_size];
  double pull_[group_size];
  float slack_[group_size];
  alignas(64) float upper_[group_size][width];  // The least lane bounds the distance from above.
  float limit_[group_size];                     // Whatever is farther can be ruled out.
  float nearest_[group_size];                   // Of the triangles tested so far.
  Best best_[group_size];

  alignas(64) float lower_[visits_at_once][width];  // For each visit, of each child.
};

inline void measure_distance(const kernel::TreeView& tree, Precision precision, std::size_t count,
                             Columns3 points, double* sdf, Columns3 gradient) {
  for (std::size_t first = 0; first < count; first += group_size) {
    const std::size_t size = at_most(group_size, count - first);
    if (precision == Precision::single) {
      DistanceSearch<float>(tree, from_row(points, first), size)
          .write(sdf + first, from_row(gradient, first));
    } else {
      DistanceSearch<double>(tree, from_row(points, first), size)
          .write(sdf + first, from_row(gradient, first));
    }
  }
}

}  // namespace headrace::cpu::HEADRACE_SIMD
