#pragma once

#include <vector>

#include "accel/wide_bvh.hpp"
#include "base/memory.hpp"

namespace headrace::accel {

/// Owns the arrays of a kernel::AreaTableView. Triangles are listed in Morton order, so that a
/// low-discrepancy sequence of picks is also well spread over the surface.
class AreaTable {
 public:
  /// Of the triangles whose parts are marked in `parts`, or of all if it is empty. The triangles
  /// must outlive the table.
  AreaTable(const Triangles& triangles, const std::vector<bool>& parts);

  /// It has no entries if its area is 0.
  const kernel::AreaTableView& view() const { return view_; }
  std::size_t bytes() const { return bytes_of(entries_) + bytes_of(ids_) + bytes_of(guides_); }

 private:
  void make_guides();

  Buffer<kernel::AreaTableView::Entry> entries_;
  Buffer<std::uint32_t> ids_;
  Buffer<kernel::AreaTableView::Guide> guides_;
  kernel::AreaTableView view_{};
};

}  // namespace headrace::accel
