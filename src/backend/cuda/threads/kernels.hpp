#pragma once

#include "backend/cuda/threads/points.hpp"

// Each kernel is a type whose `run` does one task. backend/cuda/run.cpp launches them.

namespace headrace::cuda {

HEADRACE_KERNEL const CandidateRange& range_of(const Launch& launch, std::uint32_t task) {
  std::uint32_t low = 0;
  for (std::uint32_t high = launch.range_count - 1; low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    if (launch.ranges[middle].end_task <= task) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return launch.ranges[low];
}

/// Keys a candidate by the uniform number that chooses its cell, which costs less than its point.
struct KeyByCell {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t, std::uint32_t task) {
    const CandidateRange& range = range_of(launch, task);
    const Job& job = launch.jobs[range.job];
    const double choice = Uniforms(job.stream, range.candidate_of(task))(job.plan.draws - 1);
    launch.keys[task] = static_cast<std::uint64_t>(&range - launch.ranges) << cell_bits |
                        static_cast<std::uint64_t>(choice * (1 << cell_bits));
    launch.keyed_tasks[task] = task;
  }
};

template <bool is_plain>
struct Judge {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t thread, std::uint32_t task) {
    const std::uint32_t own = launch.visited(task);
    const CandidateRange& range = range_of(launch, own);
    const Job& job = launch.jobs[range.job];
    const Row row = row_for(job.program, launch, thread);
    const std::uint64_t index = range.candidate_of(own);
    Verdict verdict = Verdict::keep;
    if (!job.plan.is_boundary()) {
      verdict = judge_interior<is_plain>(row, {launch, task, range.job}, index);
    } else if constexpr (!is_plain) {
      verdict = judge_boundary(row, job, index);
    }
    launch.verdicts[own] = verdict;
    launch.ranks[own] = verdict == Verdict::drop ? 0 : 1;
  }
};

/// The first candidates that are kept become the rows, in order, as on the CPU.
struct Select {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t, std::uint32_t task) {
    const CandidateRange& range = range_of(launch, task);
    const std::uint32_t before = range.first_task == 0 ? 0 : launch.ranks[range.first_task - 1];
    const std::uint32_t kept = launch.ranks[task] - before;
    if (task + 1 == range.end_task) launch.kept[&range - launch.ranges] = kept;
    const Verdict verdict = launch.verdicts[task];
    if (verdict == Verdict::drop || range.found + kept > launch.rows) return;
    launch.chosen[range.job * launch.rows + range.found + kept - 1] =
        2 * range.candidate_of(task) + (verdict == Verdict::keep_flipped ? 1 : 0);
  }
};

/// Words that sort as the numbers do.
HEADRACE_KERNEL std::uint64_t sortable(double x) {
  x += 0.0;  // Leaves no negative zero.
  std::uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

/// The Morton code of the cell of the job's region that the point is nearest to.
HEADRACE_KERNEL std::uint64_t place_of(const Job& job, const Vec3d& point) {
  constexpr int bits = place_bits / 3;
  std::uint32_t place = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double along =
        (point[axis] - job.region.low[axis]) / (job.region.high[axis] - job.region.low[axis]);
    const auto cell =
        static_cast<std::uint32_t>(along > 0 ? math::min(along, 0.999) * (1 << bits) : 0);
    for (int bit = 0; bit < bits; ++bit) place |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return place;
}

/// Writes the outputs that `is_wanted(output)` chooses. `parameters` are the row's.
template <class IsWanted>
HEADRACE_KERNEL void write_outputs(const Job& job, std::uint64_t own_row,
                                   const kernel::Record<double>& record, const Slots& parameters,
                                   const IsWanted& is_wanted) {
  for (const kernel::Output& output : job.outputs) {
    if (!is_wanted(output)) continue;
    output.column.set(own_row, output.quantity == kernel::Quantity::parameter
                                   ? parameters[output.index]
                                   : record.of(output.quantity, output.index));
  }
}

template <bool is_plain>
struct MakeKeys {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t thread, std::uint32_t task) {
    const std::uint32_t own = launch.visited(task);
    const std::uint64_t index = launch.first_row + own;
    const Job& job = launch.jobs[index / launch.rows];
    std::uint64_t key = index / launch.rows - launch.first_row / launch.rows;
    if (launch.kernel != Kernel::key_by_job) {
      const Row row = row_for(job.program, launch, thread);
      const Vec3d point = point_of<is_plain>(row, launch, job, index).point;
      if (launch.kernel == Kernel::key_by_place) {
        key = key << place_bits | place_of(job, point);
        if (launch.points != nullptr) {
          launch.points[own] = {math::to_vec3<float>(point)};
          write_outputs(job, index % launch.rows, {point, {}, job.weight}, row.parameters,
                        [](const kernel::Output& output) { return !output.is_of_hit(); });
        }
      } else if (job.order.parameter >= 0) {
        key = sortable(row.parameters[job.order.parameter] * job.order.direction);
      }
    }
    launch.keys[task] = key;
    launch.keyed_tasks[task] = own;
  }
};

template <bool is_plain>
struct Emit {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t thread, std::uint32_t task) {
    const std::uint64_t index = launch.first_row + launch.visited(task);
    const Job& job = launch.jobs[index / launch.rows];
    const Row row = row_for(job.program, launch, thread);
    const Candidate at = point_of<is_plain>(row, launch, job, index);
    Hit hit{.normal = at.normal, .closest = at.point};
    if (job.evaluates) {
      const TaskOfJob own{launch, task, static_cast<std::uint32_t>(index / launch.rows)};
      if (!find_hit<is_plain>(row, own, at.point, job.query, job.target, hit)) return;
    } else if (!is_plain && job.query.detail == Detail::closest) {
      at.patch->label(job.program.leaves[at.patch->leaf], at.u, hit.part, hit.face);
    }
    if (!is_plain) hit.part = job.part_number(hit.part);
    write_outputs(job, index % launch.rows, {at.point, hit, job.weight}, row.parameters,
                  [](const kernel::Output&) { return true; });
  }
};

struct Distance {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t, std::uint32_t task) {
    const std::uint32_t own = launch.visits[task];
    const std::uint64_t index = launch.first_row + own;
    const Job& job = launch.jobs[index / launch.rows];
    const Field field = plain_field(job.program, math::to_vec3(launch.points[own].point),
                                    [&](const kernel::Leaf& leaf, const Vec3d& local) {
                                      return distance_field<float>(leaf.solid->boundary, local,
                                                                   job.query.known_sign);
                                    });
    write_outputs(job, index % launch.rows,
                  {{}, {finished_value(field.value, job.query), field.gradient}}, {},
                  [](const kernel::Output& output) { return output.is_of_hit(); });
  }
};

template <class Task>
HEADRACE_KERNEL void run_thread(const Launch& launch, std::uint32_t thread) {
  for (std::uint32_t task = thread; task < launch.tasks; task += launch.threads) {
    const Referrals& referrals = launch.referrals;
    if (referrals.pass != Referrals::Pass::first) {
      if (referrals.ranks[task] == (task == 0 ? 0 : referrals.ranks[task - 1])) continue;
    } else if (referrals.ranks != nullptr) {
      referrals.ranks[task] = 0;
    }
    Task::run(launch, thread, task);
  }
}

/// Calls `start` with a value of the type of the kernel that `launch` names.
template <class Start>
void with_kernel(const Launch& launch, const Start& start) {
  switch (launch.kernel) {
    case Kernel::key_by_cell:
      return start(KeyByCell());
    case Kernel::judge:
      return launch.is_plain ? start(Judge<true>()) : start(Judge<false>());
    case Kernel::select:
      return start(Select());
    case Kernel::distance:
      return start(Distance());
    case Kernel::emit:
      return launch.is_plain ? start(Emit<true>()) : start(Emit<false>());
    default:
      return launch.is_plain ? start(MakeKeys<true>()) : start(MakeKeys<false>());
  }
}

}  // namespace headrace::cuda
