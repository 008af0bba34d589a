#pragma once

#include <vector>

#include "sample/criteria.hpp"

namespace headrace::sample {

/// Boxes of one size that do not overlap, and cover a set. They can get as small as its details.
class Cells {
 public:
  Cells() = default;
  explicit Cells(const shape::Box& whole) : size_(whole.sides()), corners_{whole.low} {}

  std::size_t count() const { return corners_.size(); }
  /// Their volume, or their area or length if they have fewer dimensions.
  double measure(int dims) const;
  /// Turns uniform `points` into points uniform in the cells. `choice` is a further uniform column,
  /// which a single cell does not need.
  void place(std::size_t count, Columns3 points, const double* choice) const;

  template <class Place = InPlace>
  kernel::CellsView view(Place&& where = {}) const {
    return {size_, where(corners_), static_cast<double>(count())};
  }

  /// Halves them, and drops those in which no point has a field of this sign and meets the
  /// criteria. Returns false, and does nothing, if none could ever be dropped.
  bool refine(const shape::Body& body, double sign, const Criteria& criteria);

 private:
  int axis_to_split(const Criteria& criteria) const;

  math::Vec3d size_{};
  std::vector<math::Vec3d> corners_;
};

}  // namespace headrace::sample
