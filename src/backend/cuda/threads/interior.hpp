#pragma once

#include "backend/cuda/threads/criteria.hpp"

// One candidate of a kernel::InteriorPlan.

namespace headrace::cuda {

HEADRACE_ROUTINE Candidate place_in_cover(const Row& row, const kernel::CoverView& cover,
                                          std::uint32_t chosen, Vec3d point, double choice) {
  const std::uint32_t own = cover.boxes[chosen].leaf;
  const auto holds = [&](std::uint32_t leaf) {
    return leaf_field(row, row.program.leaves[leaf], point, {Detail::sign}).value > 0;
  };
  const auto owns = [&](std::uint32_t leaf) { return leaf < own && holds(leaf); };
  const Operands operands = row.evaluate(cover.boxes[chosen].operands);
  const bool is_kept = cover.place(chosen, choice, operands, row.program.dims, point) &&
                       holds(own) && !any_item_at(row, cover.bvh, point, owns);
  return {point, is_kept ? Verdict::test_each : Verdict::drop};
}

/// Also sets the row's parameters.
template <bool is_plain>
HEADRACE_KERNEL Candidate draw_interior(const Row& row, const Job& job, std::uint64_t index) {
  const kernel::InteriorPlan& plan = job.plan.interior;
  const int dims = is_plain ? 3 : row.program.dims;
  Uniforms uniform(job.stream, index);
  const Vec3d within{uniform(0), dims > 1 ? uniform(1) : 0, dims > 2 ? uniform(2) : 0};
  const double choice = uniform(job.plan.draws - 1);
  const bool is_covered = !is_plain && !plan.cover.boxes.empty();
  const std::uint32_t box = is_covered ? plan.cover.choose(choice) : 0;
  if (!is_plain)
    draw_parameters(row, uniform, dims,
                    is_covered ? plan.cover.boxes[box].rows : kernel::TableRows{});

  Candidate candidate{};
  if (!plan.region.cells.empty()) {
    const std::int32_t cell = plan.region.choose(choice);
    candidate.point = {plan.region.place(cell, 0, within.x), plan.region.place(cell, 1, within.y),
                       plan.region.place(cell, 2, within.z)};
    const math::Span<double> operands = row.program.leaves[0].placement.constants;
    if (!operands.empty()) {
      candidate.point = Placement::from([&](int i) { return operands[i]; }).apply(candidate.point);
    }
  } else if (is_covered) {
    candidate = place_in_cover(row, plan.cover, box, within, choice);
  } else {
    candidate.point = plan.cells.place(within, choice);
  }
  // The point that is tested must be the very point that is returned.
  candidate.point = rounded(candidate.point, job.query.precision);
  return candidate;
}

/// A candidate that waits for the host is dropped until its answer comes.
template <bool is_plain>
HEADRACE_KERNEL Verdict judge_interior(const Row& row, const TaskOfJob& own, std::uint64_t index) {
  const Job& job = own.launch.jobs[own.job];
  const Candidate candidate = draw_interior<is_plain>(row, job, index);
  const Vec3d& point = candidate.point;
  bool is_kept = candidate.verdict != Verdict::drop &&
                 field_at<is_plain>(row, point, {Detail::sign}).value * job.plan.interior.sign > 0;
  if (!is_plain && is_kept) {
    const kernel::Criteria& criteria = job.plan.criteria;
    const Query query = job.plan.criteria_query(job.query.precision);
    Hit hit{};
    is_kept =
        (!criteria.reads_field || find_hit<false>(row, own, point, query, criteria.target, hit)) &&
        meets(row, criteria, point, {hit.value, hit.gradient}, false);
  }
  return is_kept ? Verdict::keep : Verdict::drop;
}

}  // namespace headrace::cuda
