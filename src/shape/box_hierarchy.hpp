#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shape/box.hpp"
#include "shape/rows.hpp"

namespace headrace::shape {

/// Brings each row of a block to the few items whose boxes can matter to it.
class BoxHierarchy {
 public:
  struct Item {
    Box box;
    std::uint32_t id;
  };

  /// The first child follows its parent.
  struct Node {
    Box box;
    /// 0 if this is an item.
    std::uint32_t second_child;
    std::uint32_t id;
    int axis;
    double split;
  };

  BoxHierarchy() = default;
  /// The boxes must be finite.
  explicit BoxHierarchy(std::vector<Item> items);

  /// The first is the root.
  std::span<const Node> nodes() const { return nodes_; }

  /// Calls `visit(id, rows)` for the rows for which `matters(box, row)` holds at the item's box and
  /// all around it. With `nearest_first`, each row meets nearer items sooner, which helps if visits
  /// make the test stricter. The order in which a row meets items depends on that row alone.
  template <class Matters, class Visit>
  void search(Columns3 points, Subset rows, bool nearest_first, const Matters& matters,
              const Visit& visit) const {
    if (!nodes_.empty()) search_from(0, points, rows, nearest_first, matters, visit);
  }

 private:
  void build(std::span<Item> items);

  template <class Matters, class Visit>
  void search_from(std::uint32_t index, Columns3 points, Subset offered, bool nearest_first,
                   const Matters& matters, const Visit& visit) const {
    if (offered.count == 0) return;
    const Node& node = nodes_[index];
    cpu::Scratch scratch;
    const Subset rows =
        offered.where(scratch, [&](auto, auto row) { return matters(node.box, row); });
    if (rows.count == 0) return;
    if (node.second_child == 0) return visit(node.id, rows);

    Subset early = rows;
    Subset late;
    if (nearest_first) {
      const double* along = points[node.axis];
      early = rows.where(scratch, [&](auto, auto row) { return along[row] < node.split; });
      late = rows.where(scratch, [&](auto, auto row) { return along[row] >= node.split; });
    }
    search_from(index + 1, points, early, nearest_first, matters, visit);
    search_from(node.second_child, points, rows, nearest_first, matters, visit);
    search_from(index + 1, points, late, nearest_first, matters, visit);
  }

  std::vector<Node> nodes_;
};

}  // namespace headrace::shape
