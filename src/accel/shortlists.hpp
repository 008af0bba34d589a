#pragma once

#include <array>
#include <atomic>

#include "base/budget.hpp"
#include "base/memory.hpp"
#include "simd/kernels.hpp"

namespace headrace::accel {

using simd::Columns3;
using simd::Kernels;
using simd::Shortlist;
using simd::ShortlistView;

/// Shortlists that grow finer where queries come, so that a search can skip most of the BVH.
///
/// Queries split their octree cell once their searches have cost about as much as a split does.
/// Each thread counts that cost by itself, so there is no counter to contend over, and threads add
/// lists without a lock.
class Shortlists {
 public:
  /// The budget is taken in steps of this, which is a huge page.
  static constexpr std::size_t bytes_a_step = 1 << 21;

  /// `lease` must hold one step. Both it and `bvh` must outlive the shortlists.
  Shortlists(const Kernels& kernels, const kernel::WideBvhView& bvh, BudgetLease& lease);

  ShortlistView view() const { return {words_.data()}; }
  /// Call this with all points whose distance is found.
  void learn_from(std::size_t count, Columns3 points) const;

 private:
  void split_at(const math::Vec3f& point) const;
  /// Returns the branch's place in `words_`, or 0 if there is no room.
  std::uint32_t add_branch(const std::array<Shortlist, 8>& octants) const;
  bool has_room_to(std::size_t end) const;

  const Kernels& kernels_;
  const kernel::WideBvhView& bvh_;
  BudgetLease& lease_;
  /// Pages that are not yet used take no memory.
  mutable Buffer<std::uint32_t> words_;
  alignas(64) mutable std::atomic<std::size_t> used_;
};

}  // namespace headrace::accel
