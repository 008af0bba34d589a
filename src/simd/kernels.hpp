#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernel/crossing.hpp"
#include "kernel/lattice.hpp"
#include "kernel/mesh_views.hpp"
#include "kernel/primitives.hpp"
#include "kernel/sequences.hpp"
#include "kernel/tape_ops.hpp"
#include "math/similarity.hpp"
#include "simd/bvh_build.hpp"
#include "simd/shortlist_view.hpp"

namespace headrace::simd {

/// Kernels work on whole vectors, so a column must have room up to the next multiple of this.
inline constexpr std::size_t column_padding = 16;

using Columns3 = math::Vec3<double*>;
using HitColumns = kernel::Hit<double*>;

/// The same columns from `row` on. Null columns stay null.
HEADRACE_KERNEL Columns3 from_row(Columns3 columns, std::size_t row) {
  if (columns.x == nullptr) return columns;
  return {columns.x + row, columns.y + row, columns.z + row};
}

/// The values of some formulas in a block: a column for each, or one number for all rows.
struct Operands {
  HEADRACE_KERNEL double operator()(std::size_t formula, std::size_t row) const {
    return values[stride == 0 ? formula : formula * stride + row];
  }

  const double* values;
  /// From one column to the next, or 0 if they are constant.
  std::size_t stride;
  int count;
};

struct DistanceOptions {
  kernel::Precision precision;
  /// A row that is farther than this from the mesh may get any distance that is.
  double reach = HUGE_VAL;
  // Unless null, these get the place in leaf order of the triangle that gives each row's distance,
  // and that of the one that its hit reports.
  std::uint32_t* closest = nullptr;
  std::uint32_t* reported = nullptr;
};

/// From a triangle's closest point to a probe.
struct ProbeOffset {
  /// Along the normal.
  double ahead;
  /// Away from the edges that are within `near`, if the triangle has room.
  double aside, near;
};

/// How many boxes `near_boxes` measures at once.
inline constexpr std::size_t point_group = 16;

/// The most pairs that `rank_pairs` takes.
inline constexpr std::size_t most_ranked = 512;

/// A bit for each box.
struct NearBoxes {
  std::uint32_t within, nearest;
};

/// The members of math::Similarity.
enum class Transform : std::uint8_t { apply, undo, turn };

/// The vectorised loops, as compiled for one instruction set. A row's result never depends on the
/// other rows of the call.
struct Kernels {
  const char* name;
  /// The width that wide BVHs must be built with.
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

  /// Fills the columns that are not null, but for the leaf. The part is a patch's number.
  void (*primitive_field)(kernel::Form form, Operands operands, std::size_t count, Columns3 points,
                          const HitColumns& out);
  void (*transform)(Transform what, Operands similarity, std::size_t count, Columns3 from,
                    Columns3 to);
  /// Replaces `best` with `own` times `sign` in the rows where that has the greater value. It takes
  /// the value, and the gradient and the leaf unless `best` lacks them.
  void (*keep_greater)(std::size_t count, double sign, const HitColumns& own,
                       const HitColumns& best);
  /// Replaces `values` with `others` in the rows where `keys` equals `key`.
  void (*replace_where)(std::size_t count, const double* keys, double key, const double* others,
                        double* values);

  /// Maps three uniform columns to points uniform on a mesh.
  void (*sample_surface)(const kernel::AreaTableView& table, std::size_t count, Columns3 uniform,
                         Columns3 points, Columns3 normals);
  /// The same points in single precision throughout. They are relative to the table's origin, and
  /// then moved by `placement` unless it is null.
  void (*sample_surface_single)(const kernel::AreaTableView& table,
                                const math::Similarity<float>* placement, std::size_t count,
                                Columns3 uniform, math::Vec3<float*> points,
                                math::Vec3<float*> normals);

  // These four build a wide BVH. Each `first` is a multiple of the padding, and so far past `end`
  // may be written.

  /// Sets the items of the BVH's faces from `first` to `end`, which are not yet in leaf order.
  void (*make_items)(const kernel::WideBvhView& bvh, std::size_t first, std::size_t end,
                     const Items& items);
  /// Puts first the `lower_count` items that are lowest along their widest axis. It touches no
  /// other rows, and `spare` has `room_to_split(count)`.
  void (*split_items)(const Items& items, std::size_t count, std::size_t lower_count, float* spare);
  /// Fills the leaves that hold the faces from `first` to `end`, and those faces' corners.
  void (*make_leaves)(const kernel::WideBvhView& bvh, std::size_t bvh_width, std::size_t first,
                      std::size_t end, float* leaves, float* corners);
  /// Fills the nodes' places from `first` to `end` with boxes around their clusters. A box has its
  /// origin on one of its triangles, near the middle.
  void (*fit_boxes)(const float* corners, const TriangleRange* clusters, std::size_t bvh_width,
                    std::size_t first, std::size_t end, float* nodes);

  /// Turns the signs in `out.value`, 1 inside and -1 outside, into signed distances, and fills the
  /// other columns that are not null, but for the leaf. The part is the mesh's own. It is fastest
  /// if consecutive points are near each other.
  void (*mesh_distance)(const kernel::WideBvhView& bvh, ShortlistView shortlists,
                        const DistanceOptions& options, std::size_t count, Columns3 points,
                        const HitColumns& out);
  /// Gives a probe for each of `rows`, or for all if that is null, and its triangle's least width.
  /// `places` has a triangle for each row of `points`.
  void (*place_probes)(const kernel::WideBvhView& bvh, const ProbeOffset& offset, std::size_t count,
                       const std::uint32_t* rows, const std::uint32_t* places, Columns3 points,
                       Columns3 probes, double* widths);
  /// From a cube's shortlist, makes the shortlists of its octants. It leaves `is_final` unset.
  void (*shortlist_octants)(const kernel::WideBvhView& bvh, const Cube& cube,
                            const Shortlist& whole, Shortlist* octants);
  void (*find_cells)(const kernel::Lattice& lattice, std::size_t count, Columns3 points,
                     std::uint32_t* cells);
  /// Adds each segment's crossings, as kernel::crossing counts them, to its total.
  void (*count_crossings)(const kernel::WideBvhView& bvh, std::size_t count,
                          const kernel::AxisSegment* segments, int* totals);
  /// The winding number of the BVH's triangles at points near them, or NaN where single precision
  /// fails. `dipoles` has a kernel::Dipole for each of the BVH's boxes, stored likewise.
  void (*estimate_winding)(const kernel::WideBvhView& bvh, const float* dipoles, std::size_t count,
                           Columns3 points, double* windings);

  /// The squared distances from a point to `point_group` boxes, whose corners have a run of that
  /// length for each axis. It tells which are within `reach`, which is squared too. The bits are
  /// those of a plain sum over the axes.
  NearBoxes (*near_boxes)(const double* low, const double* high, std::size_t dims,
                          const double* point, double reach, double* squares);
  /// Likewise for points. It writes the squares and the indices of those within `reach`, perhaps
  /// followed by others, and returns how many they are.
  std::size_t (*near_points)(const double* coordinates, const std::uint32_t* indices,
                             std::size_t dims, const double* point, double reach, double* squares,
                             std::uint32_t* chosen);
  /// Each pair's place in sorted order. No two may be equal.
  void (*rank_pairs)(std::size_t count, const double* major, const std::uint32_t* minor,
                     std::uint32_t* ranks);

  /// Runs a tape on the rows from `first` on. Its registers are columns `stride` apart.
  void (*run_tape_block)(const kernel::Formulas& tape, std::size_t first, std::size_t count,
                         const double* const* inputs, double* const* outputs, double* registers,
                         std::size_t stride);
};

/// The tables that this processor can run, best first.
std::span<const Kernels* const> supported_kernels();

/// The best table, or the one that HEADRACE_SIMD names.
const Kernels& kernels();

}  // namespace headrace::simd
