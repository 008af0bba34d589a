#pragma once

#include <optional>
#include <vector>

#include "sample/block.hpp"
#include "shape/body.hpp"

namespace headrace::sample {

/// Leaves that together hold a shape's inside, each in a box that turns and moves with it.
///
/// Cells are fixed in space and lie along the axes, so they fit badly around a small piece that
/// parameters move far, or a tilted foil.
class LeafCover {
 public:
  /// Nothing if the shape needs an endless leaf to hold it.
  static std::optional<LeafCover> of(const shape::Body& body);

  /// The sum of the boxes' greatest volumes.
  double measure() const { return ends_.empty() ? 0 : ends_.back(); }
  /// Turns a block's uniform points into candidates, and keeps those within `limits` and any of
  /// the leaves: a share of that volume over `measure()`. `choice` is a further uniform column.
  void place(Block& block, const double* choice, const shape::Box& limits,
             cpu::Scratch& scratch) const;
  cuda::CoverView view(cuda::Image& image, const shape::Box& limits) const;

 private:
  struct Source {
    std::uint32_t leaf;
    /// The box's corner, its three edges, and its volume, which is 0 where the leaf is absent.
    shape::Formulas box;
  };

  LeafCover(const shape::Body& body, std::vector<Source> sources, std::vector<double> ends);

  const shape::Body* body_;
  std::vector<Source> sources_;
  /// The running sum of their greatest volumes.
  std::vector<double> ends_;
  shape::BoxHierarchy extents_;
};

}  // namespace headrace::sample
