#include "cuda/run.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "base/rejection.hpp"
#include "cuda/rooms.hpp"

namespace headrace::cuda {
namespace {

class Run {
 public:
  Run(const Work& work, Device& device, const Resident<const Job*>& jobs)
      : work_(work),
        driver_(device.driver()),
        capacity_(driver_.capacity()),
        all_rows_(work.rows * work.jobs.size()),
        for_call_(device),
        for_step_(device) {
    shared_.is_plain = work.is_plain;
    shared_.is_single = work.is_single;
    shared_.jobs = jobs.view;
    shared_.rows = work.rows;
    shared_.needs = jobs.needs;
    make_workspace();
  }

  /// Tries candidates in rounds, until every job has its rows.
  void choose_candidates() {
    std::vector<Stretch> waiting;
    for (std::uint32_t i = 0; i < work_.jobs.size(); ++i) {
      if (work_.jobs[i].is_drawn() && !work_.jobs[i].keeps_all) waiting.push_back({i, 0, 0, 0, 0});
    }
    if (waiting.empty()) return;
    shared_.chosen = for_call_.take<std::uint64_t>(all_rows_);
    const auto is_done = [&](const Stretch& stretch) { return stretch.found >= work_.rows; };
    for (; !waiting.empty(); std::erase_if(waiting, is_done)) {
      double left = 0;
      for (const Stretch& stretch : waiting)
        left += static_cast<double>(work_.rows - stretch.found);
      const StageShare progress("sampling", 1 - left / all_rows_);
      report_progress("sampling", 0);
      run_round(plan_round(waiting));
    }
  }

  /// Sorts all rows by their parameter, and then back into their jobs.
  void order_rows() {
    if (std::ranges::all_of(work_.jobs, [](const Job& job) { return job.order_by < 0; })) return;
    if (all_rows_ > std::numeric_limits<std::int32_t>::max()) {
      fail<GpuError>("the CUDA back end sorts at most 2^31 - 1 rows in a call, not {}", all_rows_);
    }
    Launch launch = shared_;
    launch.visits = sorted_tasks(launch, Kernel::key_by_parameter, all_rows_, 64, for_call_);
    shared_.drawn_rows =
        work_.jobs.size() == 1
            ? launch.visits
            : sorted_tasks(launch, Kernel::key_by_job, all_rows_, job_bits(all_rows_), for_call_);
    for_step_.vacate();
  }

  /// Returns false if a given point was not finite.
  bool write_columns() {
    const bool can_fault = work_.jobs[0].points == Job::Points::given;
    std::uint32_t has_fault = 0;
    shared_.fault = for_call_.take<std::uint32_t>(1);
    if (can_fault) driver_.copy(shared_.fault, &has_fault, sizeof has_fault);
    for (std::uint64_t first = 0; first < all_rows_; first += capacity_.tasks) {
      const StageShare progress("measuring", static_cast<double>(first) / all_rows_);
      report_progress("measuring", 0);
      write_rows(first, std::min<std::uint64_t>(capacity_.tasks, all_rows_ - first));
    }
    if (can_fault) driver_.copy(&has_fault, shared_.fault, sizeof has_fault);
    for_call_.vacate();
    return has_fault == 0;
  }

 private:
  void write_rows(std::uint64_t first, std::uint32_t tasks) {
    Launch launch = shared_;
    launch.first_row = first;
    Kernel last = Kernel::emit;
    // Fewer would not fill the GPU, however they were arranged.
    if (work_.sorts_by_place && tasks >= capacity_.threads / 4) {
      const auto is_interior = [](const Job& job) { return job.points == Job::Points::interior; };
      if (work_.is_plain && work_.is_single && std::ranges::all_of(work_.jobs, is_interior)) {
        launch.points = for_step_.take<StoredPoint>(tasks);
        last = Kernel::measure;
      }
      launch.visits = sorted_tasks(launch, Kernel::key_by_place, tasks,
                                   place_bits + job_bits(tasks), for_step_);
    }
    start(launch, last, tasks);
    for_step_.vacate();
  }

  void make_workspace() {
    constexpr std::size_t most_numbers = 1 << 23;
    const auto [parameters, registers, operands, stack] = shared_.needs;
    const std::size_t each = std::size_t{parameters} + registers + operands + stack;
    most_threads_ = std::numeric_limits<std::uint32_t>::max();
    if (each == 0) return;
    // Kernels that use it have so many registers that no more than this can run at once.
    const std::size_t resident = capacity_.threads / 4;
    most_threads_ = std::clamp<std::size_t>(most_numbers / each, 128, resident);
    shared_.workspace = for_call_.take<double>(each * most_threads_);
  }

  void start(Launch launch, Kernel kernel, std::uint32_t tasks) {
    launch.kernel = kernel;
    launch.tasks = tasks;
    launch.threads = std::min(tasks, most_threads_);
    driver_.launch(launch);
  }

  /// Runs `algorithm(scratch)` once to learn how much it needs, and once to do its work.
  template <class Algorithm>
  void with_scratch(const Algorithm& algorithm) {
    Driver::Scratch scratch;
    algorithm(scratch);
    scratch.data = for_step_.take<std::byte>(scratch.bytes);
    algorithm(scratch);
  }

  /// Gives tasks to as many of the jobs as one launch has room for.
  std::span<Stretch> plan_round(std::span<Stretch> waiting) const {
    // Another round costs far more than some spare candidates. The 1% is for the share's error.
    constexpr double deviations = 5;
    std::uint32_t tasks = 0;
    std::size_t count = 0;
    for (; count < waiting.size() && tasks < capacity_.tasks; ++count) {
      Stretch& stretch = waiting[count];
      const auto needed = static_cast<double>(work_.rows - stretch.found);
      const double wanted = 1.01 * candidates_for(needed, work_.shares[stretch.job], deviations);
      stretch.first_task = tasks;
      tasks += static_cast<std::uint32_t>(std::min<double>(wanted, capacity_.tasks - tasks));
      stretch.end_task = tasks;
    }
    return waiting.first(count);
  }

  void run_round(std::span<Stretch> round) {
    const std::uint32_t tasks = round.back().end_task;
    auto* const stretches = for_step_.take<Stretch>(round.size());
    driver_.copy(stretches, round.data(), round.size_bytes());

    Launch launch = shared_;
    launch.stretches = stretches;
    launch.stretch_count = round.size();
    launch.kept = for_step_.take<std::uint32_t>(round.size());
    launch.verdicts = for_step_.take<kernel::Verdict>(tasks);
    launch.ranks = for_step_.take<std::uint32_t>(tasks);
    start(launch, Kernel::judge, tasks);
    with_scratch([&](auto& scratch) { driver_.accumulate(launch.ranks, tasks, scratch); });
    start(launch, Kernel::select, tasks);

    std::vector<std::uint32_t> counts(round.size());
    driver_.copy(counts.data(), launch.kept, std::span(counts).size_bytes());
    for_step_.vacate();
    for (std::size_t i = 0; i < round.size(); ++i) {
      Stretch& stretch = round[i];
      stretch.found += counts[i];
      stretch.first_candidate += stretch.end_task - stretch.first_task;
      check_headway(stretch.first_candidate, work_.shares[stretch.job], stretch.found);
    }
  }

  /// Enough to number the jobs that so many consecutive rows belong to.
  int job_bits(std::uint64_t rows) const {
    return static_cast<int>(
        std::bit_width(std::min<std::uint64_t>(work_.jobs.size() - 1, rows / work_.rows + 1)));
  }

  /// The result lies in `rooms`.
  const std::uint32_t* sorted_tasks(Launch launch, Kernel key, std::uint32_t tasks, int key_bits,
                                    Rooms& rooms) {
    launch.keys = for_step_.take<std::uint64_t>(tasks);
    launch.keyed_tasks = for_step_.take<std::uint32_t>(tasks);
    start(launch, key, tasks);
    const Driver::Pairs pairs{launch.keys,
                              launch.keyed_tasks,
                              for_step_.take<std::uint64_t>(tasks),
                              rooms.take<std::uint32_t>(tasks),
                              tasks,
                              key_bits};
    with_scratch([&](auto& scratch) { driver_.sort(pairs, scratch); });
    return pairs.sorted_values;
  }

  const Work& work_;
  Driver& driver_;
  Driver::Capacity capacity_;
  std::uint64_t all_rows_;
  /// The arguments that every kernel gets.
  Launch shared_{};
  std::uint32_t most_threads_ = 0;
  Rooms for_call_;
  Rooms for_step_;
};

}  // namespace

bool run(const Work& work, Image image) {
  if (work.rows == 0 || work.jobs.empty()) return true;
  Device& device = image.device();
  const Job* const jobs = image(work.jobs);
  const auto resident = std::move(image).finish(jobs);
  Run steps(work, device, *resident);
  steps.choose_candidates();
  steps.order_rows();
  return steps.write_columns();
}

}  // namespace headrace::cuda
