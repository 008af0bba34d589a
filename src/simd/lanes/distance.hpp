#pragma once

#include "simd/lanes/closest_search.hpp"
#include "simd/lanes/shortlist_lookup.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// Finds the hits of one run of points.
template <class T>
class DistanceRun {
 public:
  static constexpr std::size_t most_rows = 512;

  DistanceRun(const kernel::WideBvhView& bvh, Columns3 points, std::size_t count,
              bool wants_closest, double reach)
      : bvh_(bvh),
        points_(points),
        count_(count),
        wants_closest_(wants_closest),
        reach_(static_cast<float>(reach * bvh.scale)) {
    for (std::size_t first = 0; first < count; first += width) {
      const auto [local, unit] = kernel::localize(bvh, load(points, first));
      unit.store(units_ + first);
      for (int axis = 0; axis < 3; ++axis) to_floats(local[axis]).store(local_[axis] + first);
    }
    for (std::size_t row = 0; row < count; ++row) {
      queries_[row] = {local(row), kernel::slack_at(local(row))};
    }
    for (std::size_t row = 0; wants_closest && row < count; ++row) {
      ties_[row] = {bvh, {points.x[row], points.y[row], points.z[row]}};
    }
  }

  void search_from_root() {
    Visit roots[group_size];
    for (std::size_t query = 0; query < group_size; ++query) roots[query] = query;
    std::uint32_t rows[most_rows];
    for (std::size_t row = 0; row < count_; ++row) rows[row] = row;
    for (std::size_t first = 0; first < count_; first += group_size) {
      const std::size_t size = at_most(group_size, count_ - first);
      search(rows + first, size, 0, roots, size);
    }
  }

  void search_shortlists(ShortlistView shortlists) {
    ShortlistLookup<most_rows> lists(shortlists, {local_[0], local_[1], local_[2]}, count_);
    // A group's lists must be of one level, so rows wait here until there are enough.
    std::uint32_t waiting[most_levels][group_size];
    std::size_t counts[most_levels]{};
    const auto search_waiting = [&](int level) {
      Visit visits[group_size * Shortlist::capacity + width];
      Visit* end = visits;
      for (std::size_t query = 0; query < counts[level]; ++query) {
        end = append_visits(lists[waiting[level][query]], query, end);
      }
      search(waiting[level], counts[level], level, visits, end - visits);
      counts[level] = 0;
    };
    for (std::size_t row = 0; row < count_; ++row) {
      if (row % lists.rows_a_turn == 0) lists.take_turn(row);
      const int level = lists[row].level;
      waiting[level][counts[level]++] = row;
      if (counts[level] == group_size) search_waiting(level);
    }
    for (int level = 0; level <= bvh_.depth; ++level) {
      if (counts[level] > 0) search_waiting(level);
    }
  }

  void write_distances(double* sdf, Columns3 gradient) const {
    for (std::size_t first = 0; first < count_; first += width) {
      const auto found = separation(first);
      const Real distance = length(found.offset);
      const Doubles sign = Doubles::load(sdf + first);
      const Doubles unit = is_single ? Doubles::load(units_ + first) : Doubles(1);
      (sign * to_doubles(distance) * unit).store(sdf + first);
      if (gradient.x == nullptr) continue;
      const Real noise(kernel::noise_of(bvh_, is_single));
      const Real own_sign = each_lane<T>(sign, [](double x) { return static_cast<T>(x); });
      store(to_doubles(gradient_of(found, distance, own_sign, noise)), gradient, first);
    }
  }

  /// `out` is written from row `start` on.
  void write_closest(const HitColumns& out, std::size_t start) const {
    for (std::size_t first = 0; first < count_; first += width) {
      std::uint32_t rows[width];
      std::uint32_t triangles[width];
      for (std::size_t lane = 0; lane < width; ++lane) {
        rows[lane] = at_most(first + lane, count_ - 1);
        triangles[lane] = ties_[rows[lane]].triangle();
        const std::uint32_t id = bvh_.ids[triangles[lane]];
        out.part[start + first + lane] = bvh_.labels.part(id);
        out.face[start + first + lane] = bvh_.labels.face(id);
      }
      const Pairs pairs = gather_pairs(bvh_, points_, rows, triangles);
      kernel::Hit<Doubles> hit;
      project(bvh_, pairs.triangles, pairs.points, hit);
      store(hit.closest, out.closest, start + first);
      store(hit.normal, out.normal, start + first);
    }
  }

  void write_triangles(const DistanceOptions& options, std::size_t start) const {
    for (std::size_t row = 0; options.closest != nullptr && row < count_; ++row) {
      options.closest[start + row] = closest_[row];
    }
    for (std::size_t row = 0; options.reported != nullptr && row < count_; ++row) {
      options.reported[start + row] = ties_[row].triangle();
    }
  }

 private:
  using Real = Lanes<T>;
  /// Enough for 2^32 triangles at the least width.
  static constexpr std::size_t most_levels = 17;
  static constexpr bool is_single = std::is_same_v<T, float>;

  HEADRACE_KERNEL math::Vec3f local(std::size_t row) const {
    return {local_[0][row], local_[1][row], local_[2][row]};
  }

  void search(const std::uint32_t* rows, std::size_t count, int level, const Visit* visits,
              std::size_t visit_count) {
    ClosestSearch<T> group(bvh_, queries_, points_, rows, count, wants_closest_ ? ties_ : nullptr);
    group.limit_to(reach_);
    group.descend(level, visits, visit_count);
    for (std::size_t query = 0; query < count; ++query) {
      closest_[rows[query]] = group.closest_to(query);
    }
  }

  HEADRACE_KERNEL kernel::Separation<Real> separation(std::size_t first) const {
    std::uint32_t rows[width];
    std::uint32_t triangles[width];
    for (std::size_t lane = 0; lane < width; ++lane) {
      rows[lane] = at_most(first + lane, count_ - 1);
      triangles[lane] = closest_[rows[lane]];
    }
    if constexpr (is_single) {
      const auto flat = gather_triangles(bvh_, triangles);
      const math::Vec3<const float*> local{local_[0], local_[1], local_[2]};
      return {flat.frame, offset_from(flat, load(local, first))};
    } else {
      return exact_separation(bvh_, points_, rows, triangles);
    }
  }

  const kernel::WideBvhView& bvh_;
  Columns3 points_;
  std::size_t count_;
  bool wants_closest_;
  float reach_;
  float local_[3][most_rows];
  /// The length, in the mesh's units, of a unit of each row's local coordinates.
  double units_[most_rows];
  LocalQuery queries_[most_rows];
  /// The triangle that gives the distance. A hit may report another that ties with it.
  std::uint32_t closest_[most_rows];
  kernel::TieBreak ties_[most_rows];
};

template <class T>
void run_distances(const kernel::WideBvhView& bvh, ShortlistView shortlists,
                   const DistanceOptions& options, std::size_t count, Columns3 points,
                   const HitColumns& out) {
  constexpr std::size_t most_rows = DistanceRun<T>::most_rows;
  const bool wants_closest = out.closest.x != nullptr;
  for (std::size_t first = 0; first < count; first += most_rows) {
    DistanceRun<T> run(bvh, from_row(points, first), at_most(most_rows, count - first),
                       wants_closest, options.reach);
    if (shortlists.words != nullptr) {
      run.search_shortlists(shortlists);
    } else {
      run.search_from_root();
    }
    run.write_distances(out.value + first, from_row(out.gradient, first));
    if (wants_closest) run.write_closest(out, first);
    run.write_triangles(options, first);
  }
}

inline void mesh_distance(const kernel::WideBvhView& bvh, ShortlistView shortlists,
                          const DistanceOptions& options, std::size_t count, Columns3 points,
                          const HitColumns& out) {
  const auto run =
      options.precision == kernel::Precision::single ? run_distances<float> : run_distances<double>;
  run(bvh, shortlists, options, count, points, out);
}

}  // namespace headrace::simd::HEADRACE_SIMD
