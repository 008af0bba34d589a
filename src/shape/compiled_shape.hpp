#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/device_copies.hpp"
#include "base/recent_cache.hpp"
#include "shape/csg_bounds.hpp"

namespace headrace::shape {

/// A kernel::Target, and what keeps its boundaries.
struct Target {
  kernel::Target flat;
  std::array<std::shared_ptr<const void>, 2> owners;
};

/// A shape with the ranges of its parameters known, and the flat program that back ends run for it.
/// It must not outlive the shape.
class CompiledShape {
 public:
  CompiledShape(const FlatCsg& csg, const Parameterization& parameterization);

  const FlatCsg& csg() const { return csg_; }
  const ParameterSpace& space() const { return space_; }
  const kernel::Program& program() const { return program_; }
  int dims() const { return program_.dims; }
  double tolerance() const { return program_.tolerance; }
  /// The leaf, if the shape is nothing else.
  const Leaf* lone_leaf() const {
    return program_.is_lone_leaf() ? csg_.instances[0].leaf : nullptr;
  }

  /// As Shape::bounds.
  const math::Aabb& bounds() const { return bounds_; }
  /// Holds the inside. It may be infinite or empty.
  const math::Aabb& solid_bounds() const { return solid_bounds_; }
  const std::vector<LeafBounds>& leaf_bounds() const { return leaf_bounds_; }
  /// Whether it is the same in all rows.
  bool is_fixed() const { return is_fixed_; }
  /// Whether it is fixed, and its CSG bound is 1-Lipschitz.
  bool is_lipschitz() const { return is_lipschitz_; }

  /// The named parts of the boundary, or all of it if there are no names. It must not outlive the
  /// shape. Throws InvalidInput for an unknown name.
  std::shared_ptr<const brep::Boundary> boundary(const std::vector<std::string>& parts) const;
  /// The same, as back ends measure to it.
  Target target(const std::vector<std::string>& parts) const;
  /// For a cut, the message that those parts of it are empty.
  std::string emptiness_of_cut(const std::vector<std::string>& parts) const;

  /// What its larger structures hold by now, but for its leaves and plans.
  std::size_t bytes() const;

  /// Where the samplers keep their plans for this shape.
  Lazy<std::shared_ptr<const void>> attachment;
  DeviceCopies device_copies;

 private:
  std::string absence_of(const std::vector<std::string>& parts) const;
  void check_requirements() const;
  void compile_leaves();
  /// The condition under which the leaf is there, unless it always is.
  std::optional<Expr> presence_of(const Instance& instance) const;
  void place(kernel::Leaf& leaf, Placement placement);
  void find_tolerance();
  void compile_unions();
  /// Tells each leaf below the term what lies above it in the CSG tree.
  void locate_leaves(Term term, bool is_complemented, math::Span<std::uint32_t> nested_in,
                     std::span<const std::uint32_t> root_nodes);

  const FlatCsg& csg_;
  ParameterSpace space_;
  Storage storage_;
  std::vector<kernel::Leaf> leaves_;
  std::vector<math::BvhNode> nodes_;
  std::vector<Term> terms_;
  kernel::Program program_;

  std::vector<LeafBounds> leaf_bounds_;
  math::Aabb bounds_, solid_bounds_;
  bool is_fixed_ = true;
  bool is_lipschitz_ = true;
  RecentCache<std::vector<std::string>, std::shared_ptr<const brep::Boundary>> boundaries_;
};

/// For the shape's own parameters. A shape keeps its last few compilations.
std::shared_ptr<const CompiledShape> compiled(const Shape& shape);

}  // namespace headrace::shape
