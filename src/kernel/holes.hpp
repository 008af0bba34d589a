#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/lattice.hpp"
#include "kernel/mesh_views.hpp"
#include "math/circle.hpp"
#include "math/vec3.hpp"

// The winding number of the caps over an open mesh's holes. src/accel builds the arrays.

namespace headrace::kernel {

/// The triangle's solid angle at the origin, as a fraction of the sphere: positive from behind it,
/// negative from in front (Van Oosterom and Strackee 1983).
HEADRACE_KERNEL double winding_of_triangle(const Vec3d& a, const Vec3d& b, const Vec3d& c) {
  const double la = length(a);
  const double lb = length(b);
  const double lc = length(c);
  return ::atan2(dot(a, cross(b, c)),
                 la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb) /
         (2 * pi);
}

/// The far-field dipole term of that, for a surface at `centre` whose vector area is `area`.
HEADRACE_KERNEL double dipole_winding(const Vec3d& centre, const Vec3d& area) {
  const double squared = dot(centre, centre);
  return dot(centre, area) / (4 * pi * squared * sqrt(squared));
}

struct CapsView {
  /// Caps within a ball. The first of its two halves follows it.
  struct Cluster {
    Vec3d centre;
    double radius;
    Vec3d area_vector;
    double area;
    std::uint32_t face;
    /// The next cluster that is not within this one.
    std::uint32_t next;
  };

  /// The exact winding number of a cluster that is one cap.
  HEADRACE_KERNEL double winding_of(std::uint32_t cluster, const Vec3d& point) const {
    const Triangle cap = Triangle::of(vertices, faces[clusters[cluster].face]);
    return winding_of_triangle(cap.a - point, cap.b - point, cap.c - point);
  }

  /// Far clusters count as dipoles (Barill et al. 2018), and the sooner the coarser.
  HEADRACE_KERNEL double winding_number(const Vec3d& point, double coarseness) const {
    double sum = 0;
    for (std::uint32_t i = 0; i < clusters[0].next;) {
      const Cluster& cluster = clusters[i];
      const Vec3d offset = cluster.centre - point;
      // The error is of the order of the cluster's winding number times (radius / distance)
      // squared. So clusters that are mostly empty, as those of small holes are, may be taken from
      // nearer.
      const double squared = dot(offset, offset);
      const double ratio = cluster.radius * cluster.radius / squared;
      if (ratio < 0.3 + coarseness && cluster.area * ratio < coarseness * squared) {
        sum += dipole_winding(offset, cluster.area_vector);
        i = cluster.next;
      } else if (cluster.next == ++i) {
        sum += winding_of(i - 1, point);
      }
    }
    return sum;
  }

  /// Near the limit, the winding number is found to about 0.002.
  HEADRACE_KERNEL bool winds_less_than(double limit, const Vec3d& point) const {
    const double rough = winding_number(point, 0.25);
    return (abs(rough - limit) > 0.25 ? rough : winding_number(point, 0.01)) < limit;
  }

  Span<Cluster> clusters;
  Span<Corners> faces;
  Span<Vec3d> vertices;
};

/// Numbers some of a grid's cells from 0 up, in order.
struct SparseCellsView {
  /// For 32 cells.
  struct Group {
    std::uint32_t members = 0;
    std::uint32_t first = 0;
  };

  HEADRACE_KERNEL bool contains(std::size_t cell) const {
    return (groups[cell / 32].members >> cell % 32 & 1) != 0;
  }
  HEADRACE_KERNEL std::size_t number_of(std::size_t member) const {
    const Group& group = groups[member / 32];
    return group.first + count_ones(group.members & ((1U << member % 32) - 1));
  }

  Span<Group> groups;
};

/// The cells in which the caps may decide what is inside.
struct HoleCellsView {
  struct Record {
    std::uint32_t cell;
    /// The caps that are near the cell, as a range of `near`.
    std::uint32_t first, count;
    /// The winding number of the other caps is within `doubt` of `estimate`.
    float estimate, doubt;
  };

  /// For a point whose nearest cell is marked. `whole_number` is the capped mesh's winding number.
  HEADRACE_KERNEL bool is_inside(int whole_number, const Vec3d& point, std::size_t cell) const {
    const double limit = whole_number - 0.5;
    if (grid.holds(point)) {
      const Record& record = records[marked.number_of(cell)];
      double sum = record.estimate;
      for (std::uint32_t i = 0; i < record.count; ++i) {
        sum += caps.winding_of(near[record.first + i], point);
      }
      if (abs(sum - limit) > record.doubt) return sum < limit;
    }
    return caps.winds_less_than(limit, point);
  }

  CapsView caps;
  Lattice grid;
  SparseCellsView marked;
  Span<Record> records;
  Span<std::uint32_t> near;
};

}  // namespace headrace::kernel
