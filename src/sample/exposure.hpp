#pragma once

#include <vector>

#include "sample/face.hpp"

namespace headrace::sample {

/// Decides which points of the leaves' boundaries are on the whole shape's.
///
/// A point is if the shape is on just one side of it. Where faces of several leaves coincide, the
/// earliest leaf owns the place, or it would be sampled at twice the density.
class Exposure {
 public:
  explicit Exposure(const shape::Body& body);

  /// Whether every point is kept as it is.
  bool is_trivial() const { return is_trivial_; }
  /// A copy of those among some rows, with their `origins`, and normals that point out of the
  /// shape.
  Block survivors(const Block& block, Subset subset, cpu::Scratch& scratch) const;
  /// True only if all of the face would be dropped. It finds the seams between boxes, where the
  /// field is 0 and so cannot rule them out.
  bool buries(const Face& face) const;

  cuda::ExposureView view(cuda::Image& image) const;

 private:
  shape::Rows probes(const Block& block, double side, cpu::Scratch& scratch) const;
  void keep_exposed(Block& block, cpu::Scratch& scratch) const;
  void keep_owned(Block& block, cpu::Scratch& scratch) const;

  const shape::Body& body_;
  bool is_trivial_;
  shape::BoxHierarchy outlines_;
  /// For each leaf, whether it is a fixed primitive whose inside settles the whole shape's sign.
  std::vector<bool> is_decisive_;
};

}  // namespace headrace::sample
