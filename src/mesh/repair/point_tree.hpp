#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// A tree of boxes over points, for finding those in a region of any shape.
class PointTree {
 public:
  struct Entry {
    Vec3d point;
    Index id;
  };

  explicit PointTree(std::vector<Entry> entries) : entries_(std::move(entries)) {
    build(0, 0, entries_.size());
  }

  /// Neighbours in space tend to be neighbours here.
  const std::vector<Entry>& entries() const { return entries_; }

  /// Calls `visit(Entry)` for the points of every leaf whose box passes `may_meet(Box)`, as must
  /// the boxes around it.
  template <class MayMeet, class Visit>
  void search(const MayMeet& may_meet, const Visit& visit) const {
    search(0, 0, entries_.size(), may_meet, visit);
  }

  /// Calls `visit(Entry)` for each point in `region`.
  template <class Visit>
  void for_each_in(const Box& region, const Visit& visit) const {
    search([&](const Box& box) { return box.meets(region); },
           [&](const Entry& entry) {
             if (region.meets({entry.point, entry.point})) visit(entry);
           });
  }

 private:
  static constexpr std::size_t leaf_size = 12;

  void build(std::size_t node, std::size_t begin, std::size_t end) {
    if (end - begin > 32768) report_progress("repairing", 0);
    Box box;
    for (std::size_t i = begin; i < end; ++i) box.add(entries_[i].point);
    if (boxes_.size() <= node) boxes_.resize(node + 1);
    boxes_[node] = box;
    if (end - begin <= leaf_size) return;
    const std::size_t middle = (begin + end) / 2;
    std::nth_element(entries_.data() + begin, entries_.data() + middle, entries_.data() + end,
                     [axis = box.longest_axis()](const Entry& a, const Entry& b) {
                       return a.point[axis] < b.point[axis];
                     });
    build(2 * node + 1, begin, middle);
    build(2 * node + 2, middle, end);
  }

  template <class MayMeet, class Visit>
  void search(std::size_t node, std::size_t begin, std::size_t end, const MayMeet& may_meet,
              const Visit& visit) const {
    if (!may_meet(boxes_[node])) return;
    if (end - begin <= leaf_size) {
      for (std::size_t i = begin; i < end; ++i) visit(entries_[i]);
      return;
    }
    const std::size_t middle = (begin + end) / 2;
    search(2 * node + 1, begin, middle, may_meet, visit);
    search(2 * node + 2, middle, end, may_meet, visit);
  }

  std::vector<Entry> entries_;
  std::vector<Box> boxes_;
};

}  // namespace headrace::mesh
