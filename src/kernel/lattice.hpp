#pragma once

#include "math/vec3.hpp"

namespace headrace::kernel {

/// A block of cubic cells, numbered with z running fastest.
struct Lattice {
  /// In units of cells.
  template <class Real>
  HEADRACE_KERNEL Vec3<Real> position_of(const Vec3<Real>& point) const {
    return (point - to_vec3<Real>(origin)) * Real(cells_per_unit);
  }
  HEADRACE_KERNEL bool holds(const Vec3d& point) const {
    const Vec3d position = position_of(point);
    const Vec3d room = min(position, to_vec3(dims) - position);
    return room.x >= 0 && room.y >= 0 && room.z >= 0;
  }
  /// The number of the nearest cell.
  template <class Real>
  HEADRACE_KERNEL Real cell_number(const Vec3<Real>& point) const {
    const Vec3<Real> position = position_of(point);
    Real number(0);
    for (int axis = 0; axis < 3; ++axis) {
      const Real within = select(position[axis] > Real(0), position[axis], Real(0));
      number = mul_add(number, Real(dims[axis]), floor(min(within, Real(dims[axis] - 1))));
    }
    return number;
  }

  Vec3d origin{};
  double cells_per_unit = 0;
  Vec3<int> dims{};
};

}  // namespace headrace::kernel
