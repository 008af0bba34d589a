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
template <class Real>
HEADRACE_KERNEL Real dipole_winding(const Vec3<Real>& centre, const Vec3<Real>& area) {
  const Real squared = dot(centre, centre);
  return dot(centre, area) / (Real(4 * pi) * squared * sqrt(squared));
}

/// Some caps within a ball. From afar their winding number is a dipole's (Barill et al. 2018).
template <class Real>
struct Dipole {
  /// The error is of the order of the winding number times (radius / distance) squared. So balls
  /// that are mostly empty, as those of small holes are, count as far from nearer.
  HEADRACE_KERNEL auto is_far_from(const Vec3<Real>& point, Real coarseness) const {
    const Real squared = dot(centre - point, centre - point);
    const Real ratio = radius * radius / squared;
    return (ratio < Real(0.3) + coarseness) & (area * ratio < coarseness * squared);
  }
  HEADRACE_KERNEL Real winding_at(const Vec3<Real>& point) const {
    return dipole_winding(centre - point, area_vector);
  }

  Vec3<Real> centre, area_vector;
  Real radius, area;
};

inline constexpr int dipole_fields = sizeof(Dipole<float>) / sizeof(float);

struct CapsView {
  /// The first of its two halves follows it.
  struct Cluster : Dipole<double> {
    std::uint32_t face;
    /// The next cluster that is not within this one.
    std::uint32_t next;
  };

  /// A shortcut decides a point only if its winding number is farther than this from the limit.
  /// That is well beyond any error, so a shortcut never differs from `leave_inside`.
  static constexpr double margin = 0.02;

  /// The exact winding number of a cluster that is one cap.
  HEADRACE_KERNEL double winding_of(std::uint32_t cluster, const Vec3d& point) const {
    const Triangle cap = Triangle::of(vertices, faces[clusters[cluster].face]);
    return winding_of_triangle(cap.a - point, cap.b - point, cap.c - point);
  }

  /// Far clusters count as dipoles, and the sooner the coarser.
  HEADRACE_KERNEL double winding_number(const Vec3d& point, double coarseness) const {
    double sum = 0;
    for (std::uint32_t i = 0; i < clusters[0].next;) {
      const Cluster& cluster = clusters[i];
      if (cluster.is_far_from(point, coarseness) != 0) {
        sum += cluster.winding_at(point);
        i = cluster.next;
      } else if (cluster.next == ++i) {
        sum += winding_of(i - 1, point);
      }
    }
    return sum;
  }

  /// Whether a point is inside, given the capped mesh's winding number. Near the limit, the caps'
  /// own is found to about 0.002.
  HEADRACE_KERNEL bool leave_inside(int whole_number, const Vec3d& point) const {
    const double limit = whole_number - 0.5;
    const double rough = winding_number(point, 0.25);
    return (abs(rough - limit) > 0.25 ? rough : winding_number(point, 0.01)) < limit;
  }

  Span<Cluster> clusters;
  Span<Corners> faces;
  Span<Vec3d> vertices;
};

/// Some of a lattice's cells, at a bit each.
struct CellSetView {
  HEADRACE_KERNEL bool contains(std::size_t cell) const {
    return (bits[cell / 32] >> cell % 32 & 1) != 0;
  }

  Lattice grid;
  Span<std::uint32_t> bits;
};

}  // namespace headrace::kernel
