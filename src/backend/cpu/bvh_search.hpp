#pragma once

#include "backend/cpu/block.hpp"
#include "kernel/program.hpp"

namespace headrace::cpu {

/// Takes a block of points down a BVH together, so that each meets only the items near it.
///
/// It calls `visit(item, rows)` with the rows for which `enters(box, row)` holds at the item's box
/// and at every box above it. With `nearest_first`, each row meets nearer items sooner, which helps
/// if visits make `enters` stricter. The order in which a row meets items depends on that row
/// alone.
template <class Item, class Enters, class Visit>
struct BvhSearch {
  /// An infinite box is not tested if nothing has been visited since the last test.
  void descend(const math::BvhNode* node, Subset offered, bool is_fresh = true) const {
    if (offered.count == 0) return;
    Scratch scratch;
    const auto passes = [&, box = node->box](auto, auto row) { return enters(box, row); };
    const bool is_finite = node->box.low.x > -HUGE_VAL;
    const Subset rows = is_fresh && !is_finite ? offered : offered.where(scratch, passes);
    if (rows.count == 0) return;
    if (node->is_leaf()) return visit(bvh.items[node->first], rows);

    Subset early = rows;
    Subset late;
    if (nearest_first && is_finite) {
      const double* along = points[node->axis];
      early = rows.where(scratch, [&](auto, auto row) { return along[row] < node->split; });
      late = rows.where(scratch, [&](auto, auto row) { return along[row] >= node->split; });
    }
    descend(node + 1, early);
    descend(node + node->to_second, rows, false);
    descend(node + 1, late, false);
  }

  const kernel::BvhView<Item>& bvh;
  Columns3 points;
  bool nearest_first;
  Enters enters;
  Visit visit;
};

template <class Item, class Enters, class Visit>
BvhSearch(kernel::BvhView<Item>, Columns3, bool, Enters, Visit) -> BvhSearch<Item, Enters, Visit>;

/// Calls `visit(item, rows)` with the rows of `subset` whose points lie in the item's box.
template <class Visit>
void for_items_at(const kernel::BvhView<std::uint32_t>& bvh, Columns3 points, Subset subset,
                  const Visit& visit) {
  const auto is_within = [points](const math::Aabb& box, std::size_t row) {
    return box.squared_distance(simd::row_of(points, row)) <= 0;
  };
  if (!bvh.nodes.empty())
    BvhSearch{bvh, points, false, is_within, visit}.descend(bvh.nodes.data, subset);
}

}  // namespace headrace::cpu
