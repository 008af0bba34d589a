#pragma once

#include <optional>

#include "cuda/views.hpp"
#include "shape/assembly.hpp"
#include "shape/box.hpp"
#include "shape/formulas.hpp"

namespace headrace::shape {

/// What is wanted of a field.
struct Query {
  /// If so, any number of the right sign will do.
  bool sign_only = false;
  cpu::Precision precision = cpu::Precision::full;
  /// 1 or -1 if every row's sign is known to be that.
  int known_sign = 0;
};

/// The gradient's columns are null if it is not wanted.
struct FieldColumns {
  double* value = nullptr;
  Columns3 gradient{};

  /// Uninitialised, and with a gradient if this has one.
  FieldColumns like(std::size_t rows, cpu::Scratch& scratch) const {
    return {scratch.column(rows), gradient.x == nullptr ? Columns3{} : scratch.triple(rows)};
  }
};

/// A leaf of an assembly, with the values of its parameters known.
class Leaf {
 public:
  Leaf(const LeafSpec& spec, std::uint32_t index, int dims, const ParameterSpace& space);

  const LeafSpec& spec() const { return *spec_; }
  /// Whether its size, place or presence differs from row to row.
  bool varies() const { return operands_.varies() || placement_.varies() || gate_.varies(); }
  /// It has a boundary and no inside of its own.
  bool is_open_patch() const { return spec_->mesh != nullptr && !spec_->mesh->airtight; }
  /// Holds its boundary, in every row.
  const Box& outline() const { return outline_; }
  /// Holds its inside too, and so may be infinite.
  const Box& extent() const { return extent_; }
  /// How far to grow those boxes to be safe. Scenarios may miss the extremes of a leaf that varies.
  double margin(double tolerance) const {
    return 2 * tolerance + (varies() ? 0.1 * outline_.diagonal() : 0);
  }
  /// The greatest factor that it is scaled by.
  double scale() const { return scale_; }

  /// Its signed distance, by position in `subset`. It is minus infinity where it has no inside.
  void field(const Rows& rows, Subset subset, const Query& query, FieldColumns out) const;
  /// The rows in which it is present and, if it is an open primitive, near the box of its patches.
  /// For an open patch they are just the rows that are on it.
  Subset may_be_on_boundary(const Rows& rows, Subset subset, double tolerance,
                            cpu::Scratch& scratch) const;
  /// Moves points and normals of its own boundary, by position in `subset`, to where it is. Their
  /// densities follow, and become 0 where it is absent.
  void place_boundary(const Rows& rows, Subset subset, Columns3 points, Columns3 normals,
                      double* density) const;

  /// All but its mesh.
  cuda::LeafView view(cuda::Image& image) const;

 private:
  Columns3 local_points(const Rows& rows, Subset subset, const cpu::Operand* placement,
                        cpu::Scratch& scratch) const;
  void mesh_field(std::size_t count, Columns3 points, const Query& query, FieldColumns out) const;

  const LeafSpec* spec_;
  std::uint32_t index_;
  int dims_;
  Formulas operands_;
  Formulas outline_operands_;
  Formulas placement_;
  Formulas gate_;
  Box outline_;
  Box extent_;
  double scale_ = 1;
};

}  // namespace headrace::shape
