#pragma once

#include "cpu/simd/nearest.hpp"
#include "cpu/simd/shortlist_lookup.hpp"

namespace headrace::cpu::HEADRACE_SIMD {

/// Measures the distance and its gradient for one run of points.
template <class T>
class DistanceRun {
 public:
  static constexpr std::size_t most_rows = 512;

  DistanceRun(const kernel::TreeView& tree, Columns3 points, std::size_t count)
      : tree_(tree), points_(points), count_(count) {
    for (std::size_t first = 0; first < count; first += width) {
      const auto [local, unit] = kernel::localize(tree, load(points, first));
      unit.store(units_ + first);
      for (int axis = 0; axis < 3; ++axis) to_floats(local[axis]).store(local_[axis] + first);
    }
    for (std::size_t row = 0; row < count; ++row)
      queries_[row] = {local(row), kernel::slack_at(local(row))};
  }

  void search_tree() {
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
    for (int level = 0; level <= tree_.depth; ++level) {
      if (counts[level] > 0) search_waiting(level);
    }
  }

  void write(double* sdf, Columns3 gradient) const {
    for (std::size_t first = 0; first < count_; first += width) {
      const auto measured = measure(first);
      const Real distance = length(measured.offset);
      const Doubles sign = Doubles::load(sdf + first);
      const Doubles unit = is_single ? Doubles::load(units_ + first) : Doubles(1);
      (sign * widen(distance) * unit).store(sdf + first);
      if (gradient.x == nullptr) continue;
      const Real noise(kernel::noise_of(tree_, is_single));
      const Real own_sign = each_lane<T>(sign, [](double x) { return static_cast<T>(x); });
      store(widen(slope_of(measured, distance, own_sign, noise)), gradient, first);
    }
  }

 private:
  using Real = Lanes<T>;
  /// Enough for 2^32 triangles at the least width.
  static constexpr std::size_t most_levels = 17;
  static constexpr bool is_single = std::is_same_v<T, float>;

  HEADRACE_KERNEL static Doubles widen(Real a) {
    return each_lane<double>(a, [](T x) { return x; });
  }
  HEADRACE_KERNEL static math::Vec3<Doubles> widen(const math::Vec3<Real>& a) {
    return {widen(a.x), widen(a.y), widen(a.z)};
  }
  HEADRACE_KERNEL math::Vec3f local(std::size_t row) const {
    return {local_[0][row], local_[1][row], local_[2][row]};
  }

  void search(const std::uint32_t* rows, std::size_t count, int level, const Visit* visits,
              std::size_t visit_count) {
    NearestSearch<T> group(tree_, queries_, points_, rows, count);
    group.descend(level, visits, visit_count);
    for (std::size_t query = 0; query < count; ++query) {
      nearest_[rows[query]] = group.nearest_to(query);
    }
  }

  HEADRACE_KERNEL kernel::Measured<Real> measure(std::size_t first) const {
    std::uint32_t rows[width];
    std::uint32_t triangles[width];
    for (std::size_t lane = 0; lane < width; ++lane) {
      rows[lane] = at_most(first + lane, count_ - 1);
      triangles[lane] = nearest_[rows[lane]];
    }
    if constexpr (is_single) {
      const auto flat = gather_triangles(tree_, triangles);
      const math::Vec3<const float*> local{local_[0], local_[1], local_[2]};
      return {flat.frame, offset_from(flat, load(local, first))};
    } else {
      return measure_exactly(tree_, points_, rows, triangles);
    }
  }

  const kernel::TreeView& tree_;
  Columns3 points_;
  std::size_t count_;
  float local_[3][most_rows];
  /// The length, in the mesh's units, of a unit of each row's local coordinates.
  double units_[most_rows];
  Query queries_[most_rows];
  std::uint32_t nearest_[most_rows];
};

template <class T>
void measure_runs(const kernel::TreeView& tree, ShortlistView shortlists, std::size_t count,
                  Columns3 points, double* sdf, Columns3 gradient) {
  constexpr std::size_t most_rows = DistanceRun<T>::most_rows;
  for (std::size_t first = 0; first < count; first += most_rows) {
    DistanceRun<T> run(tree, from_row(points, first), at_most(most_rows, count - first));
    if (shortlists.words != nullptr) {
      run.search_shortlists(shortlists);
    } else {
      run.search_tree();
    }
    run.write(sdf + first, from_row(gradient, first));
  }
}

inline void measure_distance(const kernel::TreeView& tree, ShortlistView shortlists,
                             Precision precision, std::size_t count, Columns3 points, double* sdf,
                             Columns3 gradient) {
  const auto measure = precision == Precision::single ? measure_runs<float> : measure_runs<double>;
  measure(tree, shortlists, count, points, sdf, gradient);
}

}  // namespace headrace::cpu::HEADRACE_SIMD
