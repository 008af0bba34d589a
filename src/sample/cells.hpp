#pragma once

#include <vector>

#include "sample/criteria.hpp"

namespace headrace::sample {

/// A proposal of boxes of one size that do not overlap, and cover a set. They can get as small as
/// the set's details.
class Cells {
 public:
  Cells() = default;
  explicit Cells(const math::Aabb& whole) : size_(whole.sides()), corners_{whole.low} {}

  std::size_t count() const { return corners_.size(); }
  /// Their volume, or their area or length if they have fewer dimensions.
  double measure(int dims) const;
  kernel::CellsView view() const { return {size_, math::span_of(corners_)}; }

  /// Halves the cells, and drops the halves in which no point has a signed distance of this sign
  /// and meets the criteria. Returns false, and does nothing, if no cell could ever be dropped.
  bool refine(const shape::CompiledShape& shape, double sign, const Criteria& criteria);

 private:
  int axis_to_split(const Criteria& criteria) const;

  math::Vec3d size_{};
  std::vector<math::Vec3d> corners_;
};

}  // namespace headrace::sample
