#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/shortlist_view.hpp"
#include "kernel/crossing.hpp"
#include "kernel/lattice.hpp"
#include "kernel/mesh_views.hpp"
#include "kernel/primitives.hpp"
#include "kernel/sequences.hpp"
#include "kernel/tape_ops.hpp"

namespace headrace::cpu {

/// Kernels work on whole vectors, so a column must have room up to the next multiple of this.
inline constexpr std::size_t column_padding = 16;

using Columns3 = math::Vec3<double*>;

/// The same columns from `row` on. Null columns stay null.
HEADRACE_KERNEL Columns3 from_row(Columns3 columns, std::size_t row) {
  if (columns.x == nullptr) return columns;
  return {columns.x + row, columns.y + row, columns.z + row};
}

enum class Precision : std::uint8_t { single, full };

/// A column, or one value for all rows.
struct Operand {
  const double* values;
  bool varies;

  HEADRACE_KERNEL double operator[](std::size_t row) const { return values[varies ? row : 0]; }
};

/// The members of math::Similarity.
enum class Transform : std::uint8_t { apply, undo, turn };

/// The vectorised loops, as compiled for one instruction set. A row's result never depends on the
/// other rows of the call.
struct Kernels {
  const char* name;
  /// The width that trees must be built with.
  std::size_t width;

  /// Four columns of numbers in (0, 1), for the candidates from `first` on, which must be a
  /// multiple of the padding.
  void (*random)(std::uint64_t key, std::uint32_t group, std::uint64_t first, std::size_t count,
                 double* const* columns);
  void (*sobol)(const kernel::SobolAxis& axis, std::uint64_t first, std::size_t count,
                double* column);
  void (*halton)(const kernel::HaltonAxis& axis, std::uint64_t first, std::size_t count,
                 double* column);
  /// Turns two uniform columns into two standard normal ones.
  void (*make_gaussian)(std::size_t count, double* u, double* v);
  void (*unit_circle)(std::size_t count, const double* turns, double* cosine, double* sine);

  /// The gradient's columns may be null.
  void (*primitive_field)(kernel::Form form, const Operand* operands, int operand_count,
                          std::size_t count, Columns3 points, double* value, Columns3 gradient);
  void (*transform)(Transform what, const Operand* similarity, std::size_t count, Columns3 from,
                    Columns3 to);

  /// Maps three uniform columns to points uniform on a mesh.
  void (*sample_surface)(const kernel::SurfaceView& surface, std::size_t count, Columns3 uniform,
                         Columns3 points, Columns3 normals);
  /// The same points, in single precision throughout.
  void (*sample_surface_single)(const kernel::SurfaceView& surface, std::size_t count,
                                Columns3 uniform, math::Vec3<float*> points,
                                math::Vec3<float*> normals);
  /// Fills the leaves that hold the tree's faces from `first`, a multiple of the width, to `end`.
  void (*make_leaves)(const kernel::TreeView& tree, std::size_t first, std::size_t end,
                      float* leaves);
  /// Turns signs, 1 inside and -1 outside, into signed distances. The gradient's columns may be
  /// null. It is fastest if consecutive points are near each other.
  void (*measure_distance)(const kernel::TreeView& tree, ShortlistView shortlists,
                           Precision precision, std::size_t count, Columns3 points, double* sdf,
                           Columns3 gradient);
  /// From a cube's shortlist, makes those of its eighths, but for `is_final`.
  void (*shortlist_eighths)(const kernel::TreeView& tree, const Cube& cube, const Shortlist& whole,
                            Shortlist* eighths);
  void (*find_cells)(const kernel::Lattice& lattice, std::size_t count, Columns3 points,
                     std::uint32_t* cells);
  /// Adds each segment's crossings, as kernel::crossing counts them, to its total.
  void (*count_crossings)(const kernel::TreeView& tree, std::size_t count,
                          const kernel::AxisSegment* segments, int* totals);

  /// Runs a tape on the rows from `first` on. Its registers are columns `stride` apart.
  void (*run_tape_block)(const kernel::TapeView& tape, std::size_t first, std::size_t count,
                         const double* const* inputs, double* const* outputs, double* registers,
                         std::size_t stride);
};

/// Those that this processor can run, best first.
std::span<const Kernels* const> supported_kernels();

/// The best, or the ones that HEADRACE_SIMD names.
const Kernels& kernels();

}  // namespace headrace::cpu
