#pragma once

#include "backend/cuda/threads/boundary.hpp"
#include "backend/cuda/threads/interior.hpp"

// Each kernel that needs a row's point works it out afresh, from its candidate's index. So no
// column is made that was not asked for.

namespace headrace::cuda {

template <bool is_plain>
HEADRACE_KERNEL Candidate drawn_point(const Row& row, const Launch& launch, const Job& job,
                                      std::uint64_t drawn_row) {
  const std::uint64_t own_row = drawn_row % launch.rows;
  const std::uint64_t chosen = job.plan.accepts_all ? 2 * own_row : launch.chosen[drawn_row];
  Candidate candidate = job.plan.is_boundary() ? draw_boundary<is_plain>(row, job, chosen / 2)
                                               : draw_interior<is_plain>(row, job, chosen / 2);
  if (chosen % 2 == 1) candidate.normal = kernel::flipped(candidate.normal);
  const kernel::Precision precision = job.query.precision;
  for (std::uint32_t i = 0; !is_plain && i < row.program.parameters.size; ++i) {
    row.parameters[i] = rounded(row.parameters[i], precision);
  }
  Vec3d& point = candidate.point = rounded(candidate.point, precision);
  if (job.points != Job::Points::displaced) return candidate;

  Uniforms uniform(job.offsets, own_row);
  const double sigma = job.sigma_of(own_row);
  for (int axis = 0; axis < row.program.dims; axis += 2) {
    const double u = uniform(axis);
    const math::Vec2<double> offset = math::gaussian_pair(u, uniform(axis + 1));
    point[axis] += sigma * offset.x;
    if (axis + 1 < row.program.dims) point[axis + 1] += sigma * offset.y;
  }
  for (int axis = row.program.dims; axis < 3; ++axis) point[axis] = 0;
  point = rounded(point, precision);
  return candidate;
}

/// Also sets the row's parameters. `index` counts output rows through all the jobs.
template <bool is_plain>
HEADRACE_KERNEL Candidate point_of(const Row& row, const Launch& launch, const Job& job,
                                   std::uint64_t index) {
  if (job.is_drawn()) {
    return drawn_point<is_plain>(row, launch, job,
                                 launch.drawn_rows != nullptr ? launch.drawn_rows[index] : index);
  }
  const std::uint64_t own_row = index % launch.rows;
  for (std::uint32_t i = 0; !is_plain && i < job.parameters.size; ++i) {
    row.parameters[i] = job.parameters[i].get(own_row);
  }
  if (job.points == Job::Points::grid) {
    const auto& [x, y, z] = job.nodes;
    const std::uint64_t line = own_row / z.size;
    return {{x[line / y.size], y[line % y.size], z[own_row % z.size]}};
  }
  Vec3d point{};
  for (int axis = 0; axis < row.program.dims; ++axis) {
    const double given = job.coordinates[axis].get(own_row);
    if (math::abs(given) < HUGE_VAL) {
      point[axis] = given;
    } else {
      *launch.fault = 1;
    }
  }
  return {point};
}

}  // namespace headrace::cuda
