#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/crossing.hpp"
#include "kernel/holes.hpp"

namespace headrace::kernel {

/// A closed surface's winding number in each cell that it misses.
struct WindingView {
  static constexpr std::int8_t crossed = -128;

  struct Way {
    AxisSegment segment;
    int number_at_end;
  };

  /// The shortest way along an axis from a point in a crossed cell into a clear one.
  HEADRACE_KERNEL Way way_out(const Vec3d& point) const {
    const Vec3d position = grid.position_of(point);
    const auto cell = to_vec3<int>(position);
    const std::ptrdiff_t stride[] = {grid.dims.y * grid.dims.z, grid.dims.z, 1};
    const std::int8_t* const here = cells.data + cell.x * stride[0] + cell.y * stride[1] + cell.z;
    // The outermost cells are clear, so some way ends before any leaves the grid.
    for (std::ptrdiff_t steps = 1;; ++steps) {
      const auto number_on = [&](int way) {
        return int{here[(way % 2 == 0 ? steps : -steps) * stride[way / 2]]};
      };
      std::uint32_t clear = 0;
      for (int way = 0; way < 6; ++way) clear |= std::uint32_t{number_on(way) != crossed} << way;
      if (clear == 0) continue;

      const int way = lowest_one(clear);
      const int axis = way / 2;
      const double within[] = {position.x - cell.x, position.y - cell.y, position.z - cell.z};
      const auto cells_away = static_cast<double>(steps);
      const double end = way % 2 == 0 ? cells_away : 1 - cells_away;
      // Going a little way into the cell keeps the length from being 0.
      const double past = way % 2 == 0 ? 0.01 : -0.01;
      return {{point, (end + past - within[axis]) * cell_size, axis}, number_on(way)};
    }
  }

  Lattice grid;
  double cell_size;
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
  /// Crossings are counted on the faces of the mesh's solids, and on the caps over its holes.
  WideBvhView faces, caps;
  HoleCellsView holes;
  /// A watertight mesh has no caps and no holes.
  bool is_open;
};

struct SolidView {
  /// The faces, less what is buried.
  WideBvhView boundary;
  InsideView inside;
};

}  // namespace headrace::kernel
