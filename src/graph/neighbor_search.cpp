#include "graph/neighbor_search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>

namespace headrace::graph {

NeighborSearch::NeighborSearch(const PointBvh& bvh, std::size_t most, double radius)
    : bvh_(bvh),
      most_(std::clamp<std::size_t>(bvh.order().size(), 1, most)),
      reach_(std::min(radius * radius, DBL_MAX)) {}  // Empty slots are infinitely far.

void NeighborSearch::find(const double* query) {
  // Duplicates, such as zero padding, would each have to search among all the others.
  if (query_ != nullptr && std::equal(query, query + bvh_.dims(), query_)) return;
  query_ = query;
  bound_ = {reach_, UINT32_MAX};
  count_ = 0;
  crowd_ = most_;
  visit(bvh_.top(), 0);
  keep_nearest();
}

void NeighborSearch::visit(std::size_t level, std::size_t group) {
  if (level == 0) return collect(group);
  alignas(64) std::array<double, PointBvh::arity> squares;
  const simd::NearBoxes near = bvh_.measure(level, group, query_, bound_.first, squares.data());
  std::uint32_t left = near.within;
  for (std::uint32_t next = near.nearest; left != 0; next = left) {
    const int child = std::countr_zero(next);
    left &= ~(1U << child);
    // Comparing indices too passes over most of a crowd of duplicates.
    const std::size_t slot = group * PointBvh::arity + child;
    if (squares[child] < bound_.first ||
        (squares[child] == bound_.first && bvh_.lowest_index(level, slot) <= bound_.second)) {
      visit(level - 1, slot);
    }
  }
}

void NeighborSearch::collect(std::size_t group) {
  if (const std::size_t room = count_ + 2 * PointBvh::arity; found_.squares.size() < room) {
    found_.squares.resize(2 * room);
    found_.indices.resize(2 * room);
    spare_ = found_;
  }
  count_ +=
      bvh_.collect(group, query_, bound_.first, &found_.squares[count_], &found_.indices[count_]);
  if (count_ >= crowd_) keep_nearest();
}

void NeighborSearch::keep_nearest() {
  // Counting each candidate's predecessors takes quadratic time, but has no branch to mispredict.
  if (count_ <= simd::most_ranked) {
    alignas(64) std::array<std::uint32_t, simd::most_ranked> places;
    simd::kernels().rank_pairs(count_, found_.squares.data(), found_.indices.data(), places.data());
    for (std::size_t i = 0; i < count_; ++i) {
      spare_.squares[places[i]] = found_.squares[i];
      spare_.indices[places[i]] = found_.indices[i];
    }
    std::swap(found_, spare_);
  } else {
    ranks_.resize(count_);
    for (std::size_t i = 0; i < count_; ++i) ranks_[i] = {square(i), index(i)};
    std::ranges::sort(ranks_);
    for (std::size_t i = 0; i < count_; ++i)
      std::tie(found_.squares[i], found_.indices[i]) = ranks_[i];
  }
  if (count_ < most_) return;
  count_ = most_;
  crowd_ = most_ + std::max(most_, PointBvh::arity);
  bound_ = std::min(bound_, {square(most_ - 1), index(most_ - 1)});
}

}  // namespace headrace::graph
