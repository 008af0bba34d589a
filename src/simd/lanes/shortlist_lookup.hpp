#pragma once

#include "simd/lanes/bvh_access.hpp"
#include "simd/shortlist_view.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// Finds the shortlists of up to `most_rows` points, in order.
///
/// Each step down an octree may miss the cache. So rows take their steps one at a time, some way
/// ahead of their turn, and what they fetch arrives while earlier rows are being searched.
template <std::size_t most_rows>
class ShortlistLookup {
 public:
  static constexpr std::size_t rows_a_turn = 16;

  ShortlistLookup(ShortlistView shortlists, math::Vec3<const float*> points, std::size_t count)
      : shortlists_(shortlists), count_(count) {
    for (std::size_t row = 0; row < count; ++row) {
      const auto address = ShortlistView::address_of({points.x[row], points.y[row], points.z[row]});
      places_[row] = address.first_place();
      paths_[row] = address.path();
    }
    for (std::size_t row = count; row % width != 0; ++row)
      entries_[row] = places_[row] = paths_[row] = 0;
    for (std::size_t turn = 1; turn < turns_ahead; ++turn) step(0, turn * rows_a_turn);
  }

  /// Makes the lists of the next `rows_a_turn` rows ready.
  HEADRACE_KERNEL void take_turn(std::size_t first) {
    step(first + rows_a_turn, first + (turns_ahead + 1) * rows_a_turn);
    while (step(first, first + rows_a_turn)) {
    }
  }

  HEADRACE_KERNEL const Shortlist& operator[](std::size_t row) const {
    return shortlists_.list_of(entries_[row]);
  }

 private:
  static constexpr std::size_t turns_ahead = 4;

  /// Returns whether any of these rows met a branch.
  HEADRACE_KERNEL bool step(std::size_t first, std::size_t end) {
    const ShortlistView shortlists = shortlists_;  // A copy that no store can alias.
    end = at_most(end, count_);
    for (std::size_t row = first; row < end; ++row) {
      const std::uint32_t entry = entries_[row] = shortlists.entry_at(places_[row]);
      __builtin_prefetch(shortlists.words + entry / 2);
      __builtin_prefetch(shortlists.words + entry / 2 + 7);  // A list may straddle two lines.
    }
    Words branches(0);
    for (std::size_t row = first; row < end; row += width) {
      const Words entries = Words::load(entries_ + row);
      const Words paths = Words::load(paths_ + row);
      const auto is_branch = (entries & Words(1)) == Words(1);
      select(is_branch, (entries >> 1) + (paths >> 29), Words::load(places_ + row))
          .store(places_ + row);
      select(is_branch, paths << 3, paths).store(paths_ + row);
      branches = branches | entries;
    }
    return any((branches & Words(1)) == Words(1));
  }

  ShortlistView shortlists_;
  std::size_t count_;
  std::uint32_t places_[most_rows];
  std::uint32_t paths_[most_rows];
  std::uint32_t entries_[most_rows];
};

}  // namespace headrace::simd::HEADRACE_SIMD
