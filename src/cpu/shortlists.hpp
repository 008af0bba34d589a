#pragma once

#include <array>
#include <atomic>

#include "base/budget.hpp"
#include "base/memory.hpp"
#include "cpu/kernels.hpp"

namespace headrace::cpu {

/// Shortlists that grow finer where queries come, so that a search can skip most of the tree.
///
/// Now and then a query cuts its cube into eight, the likelier the dearer its search. A cube is
/// thus cut after about as many queries as repay that, with no counter for threads to contend over.
/// They add lists without a lock.
class Shortlists {
 public:
  /// The budget is taken in steps of this, which is a huge page.
  static constexpr std::size_t bytes_a_step = 1 << 21;

  /// `share` must hold one step. It and `tree` must outlive this.
  Shortlists(const Kernels& kernels, const kernel::TreeView& tree, std::size_t triangles,
             BudgetShare& share);

  ShortlistView view() const { return {words_.data()}; }
  /// Call it with all points that are measured.
  void learn_from(std::size_t count, Columns3 points) const;

 private:
  void split_at(const math::Vec3f& point) const;
  /// Returns its place, or 0 if there is no room.
  std::uint32_t add_branch(const std::array<Shortlist, 8>& eighths) const;
  bool has_room_to(std::size_t end) const;

  const Kernels& kernels_;
  const kernel::TreeView& tree_;
  BudgetShare& share_;
  /// Pages that are not yet used take no memory.
  mutable Buffer<std::uint32_t> words_;
  alignas(64) mutable std::atomic<std::size_t> used_;
};

}  // namespace headrace::cpu
