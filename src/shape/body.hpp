#pragma once

#include <memory>
#include <vector>

#include "base/mirror.hpp"
#include "shape/box_hierarchy.hpp"
#include "shape/leaf.hpp"

namespace headrace::shape {

/// A shape with the ranges of its parameters known, ready to be asked about blocks of points.
/// It must not outlive the shape.
class Body {
 public:
  /// The terms of one union. Those with a finite box are found through the hierarchy.
  struct Terms {
    const std::vector<Term>* all = nullptr;
    std::vector<Term> unbounded;
    BoxHierarchy bounded;
  };

  Body(const Assembly& assembly, const Parameterization& parameterization);

  const Assembly& assembly() const { return assembly_; }
  int dims() const { return assembly_.dims; }
  const ParameterSpace& space() const { return space_; }
  const std::vector<Leaf>& leaves() const { return leaves_; }
  const Terms& terms(const Term& term) const { return unions_[term.index]; }
  /// The leaf, if the shape is nothing else.
  const Leaf* lone_leaf() const;

  /// As Shape::bounds.
  const Bounds& bounds() const { return bounds_; }
  /// Holds the inside. It may be infinite or empty.
  const Box& extent() const { return extent_; }
  /// Faces nearer to each other than this coincide.
  double tolerance() const { return tolerance_; }
  /// Whether the field is the same in all rows, and changes no faster than the distance moved.
  bool has_steady_field() const { return has_steady_field_; }
  /// Whether it is a union of lines, planes and open patches, which bound nothing together.
  bool is_sheets() const { return is_sheets_; }

  /// Builds the meshes' search structures on all threads. Otherwise the first block to need one
  /// builds it on its own thread.
  void prepare() const;

  /// Where the layer above keeps what it has worked out about this body.
  Lazy<std::shared_ptr<const void>> attachment;
  GpuCopies gpu_copies;

 private:
  void check_requirements() const;
  void find_tolerance();
  void arrange_unions();

  const Assembly& assembly_;
  ParameterSpace space_;
  std::vector<Leaf> leaves_;
  std::vector<Terms> unions_;
  Bounds bounds_;
  Box extent_;
  double tolerance_ = 0;
  bool has_steady_field_ = true;
  bool is_sheets_ = true;
};

/// For the shape's own parameters. The last few bodies of a shape are kept.
std::shared_ptr<const Body> body_of(const Shape& shape);

}  // namespace headrace::shape
