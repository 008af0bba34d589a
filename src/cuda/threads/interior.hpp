#pragma once

#include "cuda/threads/candidate.hpp"
#include "cuda/threads/criteria.hpp"

// One candidate of a sample::InteriorPlan.

namespace headrace::cuda {

HEADRACE_ROUTINE Candidate place_in_cover(const Row& row, const CoverView& cover,
                                          const Vec3d& uniform, double choice) {
  const double mark = choice * cover.ends[cover.count - 1];
  const std::uint32_t chosen = kernel::count_up_to(cover.ends, cover.count - 1, mark);
  const Operands box = row.evaluate(cover.sources[chosen].box);
  Vec3d point{};
  for (int axis = 0; axis < row.body.dims; ++axis) {
    point[axis] = kernel::place_in_turned_box(box, axis, uniform);
  }
  const auto holds = [&](std::uint32_t source) {
    const LeafView& leaf = row.body.leaves[cover.sources[source].leaf];
    return leaf_field(row, leaf, point, {.sign_only = true}).value > 0;
  };
  const auto owns = [&](std::uint32_t source) { return source < chosen && holds(source); };
  const double start = chosen == 0 ? 0 : cover.ends[chosen - 1];
  const bool is_kept = mark - start < box(CoverView::volume_operand) &&
                       kernel::squared_gap(cover.low, cover.high, point) <= 0 && holds(chosen) &&
                       !any_item_at(row, cover.extents, point, owns);
  return {point, is_kept ? Verdict::test_each : Verdict::drop};
}

/// Also sets the row's parameters.
template <bool is_plain>
HEADRACE_KERNEL Candidate draw_interior(const Row& row, const Job& job, std::uint64_t index,
                                        bool is_single) {
  const InteriorView& plan = job.plan.interior;
  const int dims = is_plain ? 3 : row.body.dims;
  Uniforms uniform(job.stream, index);
  const Vec3d within{uniform(0), dims > 1 ? uniform(1) : 0, dims > 2 ? uniform(2) : 0};
  if constexpr (!is_plain) draw_parameters(row, uniform, dims);
  const double choice = uniform(job.plan.last_column);

  Candidate candidate{};
  if (plan.region.cells != nullptr) {
    const std::int32_t cell = plan.region.choose(choice);
    candidate.point = {plan.region.place(cell, 0, within.x), plan.region.place(cell, 1, within.y),
                       plan.region.place(cell, 2, within.z)};
  } else if (is_plain || plan.cells.corners != nullptr) {
    candidate.point = plan.cells.place(within, choice);
  } else if constexpr (!is_plain) {
    candidate = place_in_cover(row, plan.cover, within, choice);
  }
  // What is tested and measured must be the very point that is returned.
  candidate.point = rounded(candidate.point, is_single);
  return candidate;
}

template <bool is_plain>
HEADRACE_KERNEL Verdict judge_interior(const Row& row, const Job& job, std::uint64_t index,
                                       bool is_single) {
  const Candidate candidate = draw_interior<is_plain>(row, job, index, is_single);
  const Vec3d& point = candidate.point;
  const int sign = job.plan.interior.sign;
  bool is_kept = candidate.verdict != Verdict::drop &&
                 field_at<is_plain>(row, point, {.sign_only = true}).value * sign > 0;
  if constexpr (!is_plain) {
    const CriteriaView& criteria = job.plan.criteria;
    Field field{};
    if (is_kept && criteria.reads_field) {
      field = body_field(row, point, {.is_single = is_single, .known_sign = sign});
    }
    is_kept = is_kept && meets(row, criteria, point, field, false);
  }
  return is_kept ? Verdict::keep : Verdict::drop;
}

}  // namespace headrace::cuda
