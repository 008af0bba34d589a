#pragma once

#include <cstddef>
#include <cstdint>

#include "math/circle.hpp"
#include "math/vec3.hpp"

// What a candidate makes of its uniform numbers.

namespace headrace::kernel {

/// How many of the ascending `values` are not above `x`.
HEADRACE_KERNEL std::uint32_t count_up_to(const double* values, std::uint32_t count, double x) {
  std::uint32_t low = 0;
  while (low < count) {
    const std::uint32_t middle = low + (count - low) / 2;
    if (values[middle] <= x) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// One parameter's values: the two ends of a range, or a column of a table.
struct ParameterView {
  HEADRACE_KERNEL double drawn(double uniform) const {
    if (is_range) return min(values[1], values[0] + (values[1] - values[0]) * uniform);
    return values[static_cast<std::size_t>(uniform * rows) * stride];
  }

  const double* values;
  std::size_t rows, stride;
  bool is_range;
  /// Which of the parameters' uniform numbers it takes, if it has several rows.
  std::uint32_t draw;
};

/// Some cells of a lattice, each with its three coordinates packed into a word.
struct RegionView {
  static constexpr int bits_per_axis = 10;

  HEADRACE_KERNEL static std::int32_t coordinate_of(std::int32_t cell, int axis) {
    return cell >> (2 - axis) * bits_per_axis & ((1 << bits_per_axis) - 1);
  }
  HEADRACE_KERNEL std::int32_t choose(double uniform) const {
    return static_cast<std::int32_t>(cells[static_cast<int>(uniform * cell_count)]);
  }
  HEADRACE_KERNEL double place(std::int32_t cell, int axis, double uniform) const {
    return (uniform + coordinate_of(cell, axis)) * cell_size + origin[axis];
  }

  Vec3d origin;
  double cell_size;
  const std::uint32_t* cells;
  double cell_count;
};

/// Boxes of one size.
struct CellsView {
  HEADRACE_KERNEL Vec3d place(const Vec3d& uniform, double choice) const {
    return Vec3d{uniform.x * size.x, uniform.y * size.y, uniform.z * size.z} +
           corners[static_cast<int>(choice * count)];
  }

  Vec3d size;
  const Vec3d* corners;
  double count;
};

/// A box that may be turned. `operand(i)` gives its corner and then its three edges.
template <class Operand>
HEADRACE_KERNEL double place_in_turned_box(const Operand& operand, int axis, const Vec3d& uniform) {
  return operand(axis) + uniform.x * operand(3 + axis) + uniform.y * operand(6 + axis) +
         uniform.z * operand(9 + axis);
}

/// What is known of the exposure of some points of a face.
enum class Verdict : std::uint8_t { test_each, drop, keep, keep_turned };

/// Picks among rectangles of faces, in proportion to their weights.
struct PieceChooser {
  HEADRACE_KERNEL std::uint32_t choose(double u) const {
    std::uint32_t piece = guides[static_cast<int>(u * guide_count)];
    // Two steps without a branch nearly always get there.
    for (int step = 0; step < 2; ++step) piece += std::uint32_t{starts[piece + 1] <= u};
    return starts[piece + 1] <= u ? count_up_to(starts, piece_count, u) - 1 : piece;
  }

  /// Moves u and v into the chosen piece. What is left of u after choosing serves as u, so that a
  /// well-spread sequence stays so along a curve.
  template <class Rectangle>
  HEADRACE_KERNEL Vec2<double> place(std::uint32_t chosen, const Rectangle& piece,
                                     const Vec3d& uniform) const {
    const double start = starts[chosen];
    // A small piece takes few of u's 2^32 values, so w fills in between them.
    const double fine = uniform.x + (uniform.z - 0.5) * 0x1p-32;
    const double within = clamp((fine - start) / (starts[chosen + 1] - start), 0.0, 1.0);
    return {clamp(piece.u + within * piece.du, 0x1p-33, 1 - 0x1p-33),
            piece.v + uniform.y * piece.dv};
  }

  /// For each piece, the share of the weight that comes before it. Then 1.
  const double* starts;
  std::uint32_t piece_count;
  /// For equal ranges of u, the first piece that each reaches.
  const std::uint32_t* guides;
  double guide_count;
};

}  // namespace headrace::kernel
