#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/views.hpp"
#include "kernel/sequences.hpp"

namespace headrace::cuda {

/// Floating-point numbers on the GPU.
struct Column {
  HEADRACE_KERNEL double get(std::uint64_t row) const {
    if (is_single) return static_cast<const float*>(data)[row * stride];
    return static_cast<const double*>(data)[row * stride];
  }
  /// Does nothing if the column is not wanted.
  HEADRACE_KERNEL void set(std::uint64_t row, double value) const {
    if (data == nullptr) return;
    if (is_single) {
      static_cast<float*>(data)[row * stride] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[row * stride] = value;
    }
  }

  void* data = nullptr;
  std::uint32_t stride = 1;
  bool is_single = false;
};

/// Where each quantity starts among a job's columns.
namespace slot {
inline constexpr int point = 0;
/// The normal on a boundary, and elsewhere the field's gradient.
inline constexpr int direction = 3;
inline constexpr int sdf = 6;
inline constexpr int area = 7;
inline constexpr int parameters = 8;
}  // namespace slot

/// How many numbers a thread must have room for. Shapes set no limit on them, so they lie in the
/// GPU's main memory.
struct Needs {
  std::uint32_t parameters = 0, registers = 0, operands = 0, stack = 0;
};

/// The rows to make from one shape.
struct Job {
  /// Where their points come from.
  enum class Points : std::uint8_t { interior, boundary, near_surface, given, grid };

  HEADRACE_KERNEL bool is_drawn() const {
    return points != Points::given && points != Points::grid;
  }

  Points points;
  BodyView body;
  /// By slot. Given points and their parameters are read from here, and all else is written.
  const Column* columns = nullptr;
  bool wants_field = false;
  /// If set, it takes whether each point is inside.
  bool* inside = nullptr;
  /// About where the points are.
  math::Vec3d low{}, high{};

  // For points that are drawn.
  PlanView plan{};
  kernel::StreamView stream{};
  bool keeps_all = false;
  /// Of each row.
  double area = 0;
  /// The parameter that rows are sorted by, if any.
  int order_by = -1;
  bool descending = false;

  // For points near the surface.
  kernel::StreamView offsets{};
  double sigma = 0;

  // For a grid.
  math::Vec3<const double*> nodes{};
  math::Vec3<std::uint64_t> resolution{};
};

/// The candidates that one job tries in one round.
struct Stretch {
  std::uint32_t job;
  std::uint32_t first_task, end_task;
  std::uint64_t first_candidate;
  /// The job's rows from earlier rounds.
  std::uint64_t found;
};

enum class Kernel : std::uint8_t {
  // A task is a candidate.
  judge,   ///< Sets `verdicts`, and `ranks` to 1 if it is kept.
  select,  ///< With `ranks` summed, sets `chosen` and `kept`.
  // A task is a row, counted through all the jobs from `first_row` on.
  key_by_parameter,
  key_by_job,
  key_by_place,
  emit,  ///< Writes the columns.
  /// Writes the field at `points`, for plain interior jobs in single precision. It needs half the
  /// registers that `emit` does.
  measure,
};

struct alignas(16) StoredPoint {
  math::Vec3f point;
};

/// A kernel's arguments.
struct Launch {
  Kernel kernel;
  /// Every job is a lone mesh, unmoved and without parameters or criteria. Kernels without the code
  /// for the rest need fewer registers.
  bool is_plain;
  bool is_single;
  const Job* jobs;
  /// In each job.
  std::uint64_t rows;
  std::uint32_t tasks;
  /// Each takes every `threads`-th task.
  std::uint32_t threads;
  Needs needs;
  double* workspace;

  const Stretch* stretches;
  std::uint32_t stretch_count;
  kernel::Verdict* verdicts;
  std::uint32_t* ranks;
  /// For each stretch.
  std::uint32_t* kept;
  /// For each row as drawn: twice its candidate's index, plus 1 if its normal is turned.
  std::uint64_t* chosen;

  std::uint64_t first_row;
  /// If set, the row as drawn that each output row takes.
  const std::uint32_t* drawn_rows;
  /// If set, the tasks in the order in which they are to be taken.
  const std::uint32_t* visits;
  std::uint64_t* keys;
  std::uint32_t* keyed_tasks;
  /// If set, `key_by_place` leaves each task's point here, and writes all columns but the field.
  StoredPoint* points;
  /// Is set to 1 if a given point is not finite.
  std::uint32_t* fault;
};

/// A key by place has the job's number above this many bits.
inline constexpr int place_bits = 18;

}  // namespace headrace::cuda
