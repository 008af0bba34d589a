#pragma once

#include <vector>

#include "math/bvh.hpp"
#include "shape/compiled_shape.hpp"

namespace headrace::sample {

/// Builds and owns a kernel::CoverView of some leaves that together hold a shape's inside.
///
/// Cells are fixed in space and lie along the axes, so they fit badly around a small piece that
/// parameters move far, or a tilted foil.
class LeafCover {
 public:
  explicit LeafCover(const shape::CompiledShape& shape);

  /// The sum of the boxes' greatest volumes. It is infinite if only an endless leaf holds the
  /// shape.
  double measure() const { return measure_; }
  kernel::CoverView view(const math::Aabb& limits) const {
    using math::span_of;
    return {
        span_of(boxes_), span_of(ends_), {span_of(bvh_.nodes()), span_of(bvh_.items())}, limits};
  }

 private:
  shape::Storage storage_;
  std::vector<kernel::CoverView::Box> boxes_;
  std::vector<double> ends_;
  math::Bvh<std::uint32_t> bvh_;
  double measure_ = 0;
};

}  // namespace headrace::sample
