#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/crossing.hpp"
#include "kernel/holes.hpp"
#include "math/aabb.hpp"

namespace headrace::kernel {

/// The shortest way along an axis from a point to beyond the box.
///
/// A point on the surface counts as lying past it, so its winding number depends on this direction.
/// That is why every way of counting takes the same one.
HEADRACE_KERNEL AxisSegment ray_out(const Aabb& box, const Vec3d& point) {
  const Vec3d below = point - box.low;
  const Vec3d above = box.high - point;
  const Vec3d gaps = min(below, above);
  const int axis = greatest_axis(-gaps);
  const double length = abs(gaps[axis]) + 0x1p-10 * max_norm(box.high - box.low);
  return {point, below[axis] < above[axis] ? -length : length, axis};
}

/// A closed surface's winding number in each cell that it misses.
struct WindingView {
  static constexpr std::int8_t crossed = -128;

  struct Way {
    AxisSegment segment;
    int number_at_end;
  };

  /// As much of `ray_out` as it takes from a point in a crossed cell into a clear one.
  HEADRACE_KERNEL Way way_out(const Vec3d& point) const {
    AxisSegment ray = ray_out(box, point);
    const Vec3d position = grid.position_of(point);
    const auto cell = to_vec3<int>(position);
    const Vec3<std::ptrdiff_t> strides{grid.dims.y * grid.dims.z, grid.dims.z, 1};
    const int direction = ray.length < 0 ? -1 : 1;
    const std::int8_t* here = cells.data + cell.x * strides.x + cell.y * strides.y + cell.z;
    int end = cell[ray.axis];
    // The outermost cells are clear, so the way ends before it leaves the grid.
    for (; *here == crossed; here += direction * strides[ray.axis]) end += direction;
    // Going a little way into the cell keeps the length from being 0.
    ray.length = (end + 0.5 - 0.49 * direction - position[ray.axis]) * cell_size;
    return {ray, int{*here}};
  }

  Lattice grid;
  double cell_size;
  /// Of the surface.
  Aabb box;
  Span<std::int8_t> cells;
};

/// A segment in a BVH's coordinates, as touches_segment takes it.
struct LocalSegment {
  Vec3f middle, half;
};

HEADRACE_KERNEL LocalSegment localize(const WideBvhView& bvh, const AxisSegment& segment) {
  Vec3d half{0, 0, 0};
  half[segment.axis] = segment.length / 2;
  return {to_vec3<float>((segment.start - bvh.centre + half) * bvh.scale),
          to_vec3<float>(half * bvh.scale)};
}

/// All that tells a mesh's inside from its outside.
struct InsideView {
  WindingView winding;
  /// Crossings are counted on the faces of the mesh's solids, and on the caps over its holes, if it
  /// has any.
  WideBvhView faces, caps;
  /// The caps that are not flat, and the cells of `winding` in which those may decide.
  CapsView hole_caps;
  CellSetView near_holes;
};

struct SolidView {
  /// The faces, less what is buried.
  WideBvhView boundary;
  InsideView inside;
};

}  // namespace headrace::kernel
