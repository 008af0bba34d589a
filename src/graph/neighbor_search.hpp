#pragma once

#include <cstdint>
#include <vector>

#include "graph/point_bvh.hpp"

namespace headrace::graph {

/// Finds the points nearest to one query after another, on one thread. It is fastest if consecutive
/// queries are near each other.
class NeighborSearch {
 public:
  /// For the nearest `most` points that are no farther than `radius`.
  NeighborSearch(const PointBvh& bvh, std::size_t most, double radius);

  void find(const double* query);

  // What was found, sorted by distance and then by index.
  std::size_t count() const { return count_; }
  std::uint32_t index(std::size_t i) const { return found_.indices[i]; }
  double square(std::size_t i) const { return found_.squares[i]; }

 private:
  /// A squared distance, and an index.
  using Rank = std::pair<double, std::uint32_t>;
  struct Columns {
    std::vector<double> squares;
    std::vector<std::uint32_t> indices;
  };

  void visit(std::size_t level, std::size_t group);
  void collect(std::size_t group);
  /// Sorts the candidates, and keeps `most_` of them at the most.
  void keep_nearest();

  const PointBvh& bvh_;
  std::size_t most_;
  double reach_;
  const double* query_ = nullptr;
  /// No neighbour ranks after this.
  Rank bound_;
  std::size_t count_ = 0;
  /// So many candidates are worth sorting, to tighten the bound.
  std::size_t crowd_ = 0;
  Columns found_, spare_;
  std::vector<Rank> ranks_;
};

}  // namespace headrace::graph
