#pragma once

#include "cuda/threads/boundary.hpp"
#include "cuda/threads/interior.hpp"

// A row's point is worked out afresh by each kernel that needs it, from its candidate's index. So
// no column is made that was not asked for.

namespace headrace::cuda {

struct RowPoint {
  Vec3d point;
  Vec3d normal{};
};

template <bool is_plain>
HEADRACE_KERNEL RowPoint drawn_point(const Row& row, const Launch& launch, const Job& job,
                                     std::uint64_t drawn_row) {
  const std::uint64_t own_row = drawn_row % launch.rows;
  const std::uint64_t chosen = job.keeps_all ? 2 * own_row : launch.chosen[drawn_row];
  const Candidate candidate = job.points == Job::Points::interior
                                  ? draw_interior<is_plain>(row, job, chosen / 2, launch.is_single)
                                  : draw_boundary<is_plain>(row, job, chosen / 2);
  for (std::uint32_t i = 0; i < row.body.parameter_count && !is_plain; ++i) {
    row.parameters[i] = rounded(row.parameters[i], launch.is_single);
  }
  Vec3d point = rounded(candidate.point, launch.is_single);
  if (job.points == Job::Points::near_surface) {
    Uniforms uniform(job.offsets, own_row);
    for (int axis = 0; axis < row.body.dims; axis += 2) {
      const double u = uniform(axis);
      const math::Vec2<double> offset = math::gaussian_pair(u, uniform(axis + 1));
      point[axis] += job.sigma * offset.x;
      if (axis + 1 < row.body.dims) point[axis + 1] += job.sigma * offset.y;
    }
    for (int axis = row.body.dims; axis < 3; ++axis) point[axis] = 0;
    point = rounded(point, launch.is_single);
  }
  return {point, outward(candidate.normal, chosen % 2 == 1)};
}

/// Also sets the row's parameters. `index` counts output rows through all the jobs.
template <bool is_plain>
HEADRACE_KERNEL RowPoint point_of(const Row& row, const Launch& launch, const Job& job,
                                  std::uint64_t index) {
  if (job.is_drawn()) {
    return drawn_point<is_plain>(row, launch, job,
                                 launch.drawn_rows != nullptr ? launch.drawn_rows[index] : index);
  }
  const std::uint64_t own_row = index % launch.rows;
  for (std::uint32_t i = 0; i < row.body.parameter_count && !is_plain; ++i) {
    row.parameters[i] = job.columns[slot::parameters + i].get(own_row);
  }
  if (job.points == Job::Points::grid) {
    const std::uint64_t line = own_row / job.resolution.z;
    return {{job.nodes.x[line / job.resolution.y], job.nodes.y[line % job.resolution.y],
             job.nodes.z[own_row % job.resolution.z]}};
  }
  Vec3d point{};
  for (int axis = 0; axis < row.body.dims; ++axis) {
    const double given = job.columns[slot::point + axis].get(own_row);
    if (math::abs(given) < HUGE_VAL) {
      point[axis] = given;
    } else {
      *launch.fault = 1;
    }
  }
  return {point};
}

}  // namespace headrace::cuda
