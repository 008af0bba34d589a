#pragma once

#include "cuda/threads/points.hpp"

// Each kernel is a type whose `run` does one task. src/cuda/run.cpp launches them.

namespace headrace::cuda {

HEADRACE_KERNEL const Stretch& stretch_of(const Launch& launch, std::uint32_t task) {
  std::uint32_t low = 0;
  for (std::uint32_t high = launch.stretch_count - 1; low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    if (launch.stretches[middle].end_task <= task) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return launch.stretches[low];
}

template <bool is_plain>
struct Judge {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t thread, std::uint32_t task) {
    const Stretch& stretch = stretch_of(launch, task);
    const Job& job = launch.jobs[stretch.job];
    const Row row = row_for(job.body, launch, thread);
    const std::uint64_t index = stretch.first_candidate + (task - stretch.first_task);
    Verdict verdict = Verdict::keep;
    if (job.points == Job::Points::interior) {
      verdict = judge_interior<is_plain>(row, job, index, launch.is_single);
    } else if constexpr (!is_plain) {
      verdict = judge_boundary(row, job, index);
    }
    launch.verdicts[task] = verdict;
    launch.ranks[task] = verdict == Verdict::drop ? 0 : 1;
  }
};

/// The first candidates that are kept become the rows, in order, as on the CPU.
struct Select {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t, std::uint32_t task) {
    const Stretch& stretch = stretch_of(launch, task);
    const std::uint32_t before = stretch.first_task == 0 ? 0 : launch.ranks[stretch.first_task - 1];
    const std::uint32_t kept = launch.ranks[task] - before;
    if (task + 1 == stretch.end_task) launch.kept[&stretch - launch.stretches] = kept;
    const Verdict verdict = launch.verdicts[task];
    if (verdict == Verdict::drop || stretch.found + kept > launch.rows) return;
    const std::uint64_t index = stretch.first_candidate + (task - stretch.first_task);
    launch.chosen[stretch.job * launch.rows + stretch.found + kept - 1] =
        2 * index + (verdict == Verdict::keep_turned ? 1 : 0);
  }
};

/// Words that sort as the numbers do.
HEADRACE_KERNEL std::uint64_t sortable(double x) {
  x += 0.0;  // Leaves no negative zero.
  std::uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

/// The cell of the job's box that the point is nearest to, along a Z-order curve.
HEADRACE_KERNEL std::uint64_t place_of(const Job& job, const Vec3d& point) {
  constexpr int bits = place_bits / 3;
  std::uint32_t place = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double share = (point[axis] - job.low[axis]) / (job.high[axis] - job.low[axis]);
    const auto cell =
        static_cast<std::uint32_t>(share > 0 ? math::min(share, 0.999) * (1 << bits) : 0);
    for (int bit = 0; bit < bits; ++bit) place |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return place;
}

/// All the columns of a drawn row but its field or normal.
template <bool is_plain>
HEADRACE_KERNEL void write_point(const Row& row, const Job& job, std::uint64_t own_row,
                                 const Vec3d& point) {
  for (int axis = 0; axis < 3; ++axis) job.columns[slot::point + axis].set(own_row, point[axis]);
  job.columns[slot::area].set(own_row, job.area);
  for (std::uint32_t i = 0; i < row.body.parameter_count && !is_plain; ++i) {
    job.columns[slot::parameters + i].set(own_row, row.parameters[i]);
  }
}

HEADRACE_KERNEL void write_field(const Job& job, std::uint64_t own_row, const Field& field) {
  job.columns[slot::sdf].set(own_row, field.value);
  for (int axis = 0; axis < 3; ++axis) {
    job.columns[slot::direction + axis].set(own_row, field.gradient[axis]);
  }
}

template <bool is_plain>
struct MakeKeys {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t thread, std::uint32_t task) {
    const std::uint32_t own = launch.visits != nullptr ? launch.visits[task] : task;
    const std::uint64_t index = launch.first_row + own;
    const Job& job = launch.jobs[index / launch.rows];
    std::uint64_t key = index / launch.rows - launch.first_row / launch.rows;
    if (launch.kernel != Kernel::key_by_job) {
      const Row row = row_for(job.body, launch, thread);
      const Vec3d point = point_of<is_plain>(row, launch, job, index).point;
      if (launch.kernel == Kernel::key_by_place) {
        key = key << place_bits | place_of(job, point);
        if (launch.points != nullptr) {
          launch.points[own] = {math::to_vec3<float>(point)};
          write_point<is_plain>(row, job, index % launch.rows, point);
        }
      } else if (job.order_by >= 0) {
        key = sortable(row.parameters[job.order_by] * (job.descending ? -1 : 1));
      }
    }
    launch.keys[task] = key;
    launch.keyed_tasks[task] = own;
  }
};

template <bool is_plain>
struct Emit {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t thread, std::uint32_t task) {
    const std::uint64_t index =
        launch.first_row + (launch.visits != nullptr ? launch.visits[task] : task);
    const Job& job = launch.jobs[index / launch.rows];
    const std::uint64_t own_row = index % launch.rows;
    const Row row = row_for(job.body, launch, thread);
    const RowPoint at = point_of<is_plain>(row, launch, job, index);
    if (job.inside != nullptr) {
      if constexpr (is_plain) {
        job.inside[own_row] = is_inside(job.body.leaves[0].solid->inside, at.point);
      } else {
        job.inside[own_row] = holds_point(row, at.point);
      }
      return;
    }

    Field field{0, at.normal};
    if (job.wants_field) {
      const Query query{.is_single = launch.is_single, .known_sign = job.plan.interior.sign};
      field = finished_field<is_plain>(row, at.point, query);
    }
    write_field(job, own_row, field);
    if (!job.is_drawn()) return;
    write_point<is_plain>(row, job, own_row, at.point);
  }
};

struct Measure {
  HEADRACE_KERNEL static void run(const Launch& launch, std::uint32_t, std::uint32_t task) {
    const std::uint32_t own = launch.visits[task];
    const std::uint64_t index = launch.first_row + own;
    const Job& job = launch.jobs[index / launch.rows];
    const double sign = job.plan.interior.sign;
    const Field field = distance_field<float>(job.body.leaves[0].solid->boundary,
                                              math::to_vec3(launch.points[own].point), sign);
    write_field(job, index % launch.rows,
                {kernel::finished_value(field.value, sign), field.gradient});
  }
};

template <class Task>
HEADRACE_KERNEL void run_thread(const Launch& launch, std::uint32_t thread) {
  for (std::uint32_t task = thread; task < launch.tasks; task += launch.threads) {
    Task::run(launch, thread, task);
  }
}

/// Calls `start` with a value of the type of the kernel that `launch` names.
template <class Start>
void with_kernel(const Launch& launch, const Start& start) {
  switch (launch.kernel) {
    case Kernel::judge:
      return launch.is_plain ? start(Judge<true>()) : start(Judge<false>());
    case Kernel::select:
      return start(Select());
    case Kernel::measure:
      return start(Measure());
    case Kernel::emit:
      return launch.is_plain ? start(Emit<true>()) : start(Emit<false>());
    default:
      return launch.is_plain ? start(MakeKeys<true>()) : start(MakeKeys<false>());
  }
}

}  // namespace headrace::cuda
