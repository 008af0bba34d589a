#pragma once

#include <cstdint>

#include "kernel/job.hpp"

namespace headrace::cuda {

using kernel::Job;

/// Of a mesh's wide BVH. A thread reads a field of four boxes in one access.
inline constexpr int bvh_width = 4;
/// What a nested union takes of a thread's stack: the outer union's Field, and a mark.
inline constexpr std::uint32_t nested_union_slots = 6;

/// How many numbers a thread must have room for. Shapes set no limit on these, so the numbers lie
/// in the GPU's main memory.
struct Workspace {
  std::uint32_t parameters = 0, registers = 0, operands = 0, stack = 0;
};

/// The candidates that one job tries in one round.
struct CandidateRange {
  HEADRACE_KERNEL std::uint64_t candidate_of(std::uint32_t task) const {
    return first_candidate + (task - first_task);
  }

  std::uint32_t job;
  std::uint32_t first_task, end_task;
  std::uint64_t first_candidate;
  /// The job's rows from earlier rounds.
  std::uint64_t found;
};

enum class Kernel : std::uint8_t {
  // A task is a candidate.
  key_by_cell,
  judge,   ///< Sets `verdicts`, and `ranks` to 1 if it is kept.
  select,  ///< With `ranks` summed, sets `chosen` and `kept`.
  // A task is a row, counted through all the jobs from `first_row` on.
  key_by_parameter,
  key_by_job,
  key_by_place,
  emit,  ///< Writes the columns.
  /// Writes the hits at `points`, for plain interior jobs in single precision. It needs half the
  /// registers that `emit` does.
  distance,
};

struct alignas(16) StoredPoint {
  math::Vec3f point;
};

/// The tasks whose true distance only the host can find. A kernel that may have some runs in three
/// passes, and the later two take those tasks alone.
struct Referrals {
  enum class Pass : std::uint8_t {
    first,   ///< Sets `ranks` to 1 for a task that it refers, and otherwise to 0.
    ask,     ///< With `ranks` summed, writes `questions`.
    answer,  ///< Finishes the tasks from `answers`.
  };

  Pass pass;
  std::uint32_t* ranks;
  double* questions;
  const kernel::Hit<double>* answers;
};

/// A question is the number of a job, a point, and then the parameters.
HEADRACE_KERNEL std::size_t question_size(const Workspace& each) { return 4 + each.parameters; }

/// A kernel's arguments.
struct Launch {
  /// The task that is taken in that turn.
  HEADRACE_KERNEL std::uint32_t visited(std::uint32_t turn) const {
    return visits != nullptr ? visits[turn] : turn;
  }

  Kernel kernel;
  /// Every job is of one fixed mesh, without criteria, a cover, closest points or chosen parts.
  /// Kernels that lack the code for those need fewer registers.
  bool is_plain;
  const Job* jobs;
  /// The number of rows in each job.
  std::uint64_t rows;
  std::uint32_t tasks;
  /// A thread takes every `threads`-th task.
  std::uint32_t threads;
  Workspace each;
  double* workspace;

  const CandidateRange* ranges;
  std::uint32_t range_count;
  kernel::Verdict* verdicts;
  std::uint32_t* ranks;
  /// For each range.
  std::uint32_t* kept;
  /// For each row as drawn: twice its candidate's index, plus 1 if its normal is flipped.
  std::uint64_t* chosen;

  std::uint64_t first_row;
  /// If set, the row as drawn that each output row takes.
  const std::uint32_t* drawn_rows;
  /// If set, the tasks in the order in which they are to be taken.
  const std::uint32_t* visits;
  std::uint64_t* keys;
  std::uint32_t* keyed_tasks;
  /// If set, `key_by_place` leaves each task's point here, and writes all outputs but the hit's.
  StoredPoint* points;
  /// Is set to 1 if a given point is not finite.
  std::uint32_t* fault;
  Referrals referrals;
};

/// A key by place has the job's number above this many bits.
inline constexpr int place_bits = 21;
/// A key by cell has the range's number above this many bits.
inline constexpr int cell_bits = 16;

}  // namespace headrace::cuda
