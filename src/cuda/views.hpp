#pragma once

#include <cstdint>

#include "kernel/draws.hpp"
#include "kernel/primitives.hpp"
#include "kernel/tape_ops.hpp"
#include "kernel/winding.hpp"

// Shapes and plans as a GPU's threads read them. Every pointer is to the GPU's memory. Each view
// stands for the class of that name in src/shape or src/sample, which says what its members mean.

namespace headrace::cuda {

class Image;

/// Of trees of triangles. A thread reads a field of four boxes in one access.
inline constexpr int tree_width = 4;

struct FormulasView {
  /// It has no instructions if the formulas are constant.
  kernel::TapeView tape;
  const double* constants;
  std::uint32_t size;
};

struct LeafView {
  enum class Kind : std::uint8_t { primitive, mesh, open_patch, gate };

  Kind kind;
  kernel::Form form;
  FormulasView operands, outline, placement, presence;
  const kernel::SolidView* solid;
  double scale;
};

/// A node of a hierarchy of boxes. Those of all a body's unions form one tree.
struct Branch {
  enum class Kind : std::uint8_t {
    fork,    ///< Points below the split meet `first` before `second`, and the others after.
    item,    ///< `first` is a leaf, or whatever else the hierarchy holds.
    nested,  ///< The complement of the union whose root is `first`.
  };

  math::Vec3d low, high;
  Kind kind;
  bool negated = false;
  int axis = 0;
  double split = HUGE_VAL;
  std::uint32_t first = 0, second = 0;
};

struct HierarchyView {
  /// Null if it is empty.
  const Branch* branches;
  std::uint32_t root;
};

struct BodyView {
  int dims;
  double tolerance;
  bool is_sheets;
  bool is_negated;
  const LeafView* leaves;
  /// Empty if the body is the leaf numbered `root`, or its complement.
  HierarchyView terms;
  const kernel::ParameterView* parameters;
  std::uint32_t parameter_count;
};

struct CriteriaView {
  /// It has no instructions if there are no criteria.
  kernel::TapeView tape;
  bool reads_field, refuses_slivers;
};

struct CoverView {
  static constexpr int volume_operand = 12;

  struct Source {
    std::uint32_t leaf;
    FormulasView box;
  };

  const Source* sources;
  const double* ends;
  std::uint32_t count;
  HierarchyView extents;
  math::Vec3d low, high;
};

struct InteriorView {
  int sign;
  // Candidates come from the one of these that is set.
  kernel::RegionView region{};
  CoverView cover{};
  kernel::CellsView cells{};
};

struct FaceView {
  std::uint32_t leaf;
  double peak_density;
  /// It has no instructions if the face is of triangles.
  kernel::TapeView patch;
  kernel::SurfaceView triangles;
  double area;
};

struct PieceView {
  double u, v, du, dv;
  std::uint32_t face;
  kernel::Verdict verdict;
};

struct ExposureView {
  /// For each leaf. Null if every point is kept as it is.
  const std::uint8_t* is_decisive;
  HierarchyView outlines;
};

struct BoundaryView {
  const FaceView* faces;
  const PieceView* pieces;
  kernel::PieceChooser chooser;
  bool is_one_whole_face, all_even;
  ExposureView exposure;
};

struct PlanView {
  CriteriaView criteria;
  /// Of a candidate's uniform numbers. It chooses a cell, or thins a face out.
  std::uint32_t last_column;
  InteriorView interior{};
  BoundaryView boundary{};
};

}  // namespace headrace::cuda
