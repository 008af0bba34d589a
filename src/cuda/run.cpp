#include "cuda/run.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "base/rejection.hpp"

namespace headrace::cuda {
namespace {

/// Uninitialised elements on the GPU.
template <class T>
class Room {
 public:
  Room() = default;
  Room(Device& device, std::size_t count) : memory_(device.allocate(count * sizeof(T))) {}

  T* get() const { return static_cast<T*>(memory_.get()); }

 private:
  std::shared_ptr<void> memory_;
};

bool is_drawn(const Job& job) {
  return job.points != Job::Points::given && job.points != Job::Points::grid;
}

/// Memory may be let go of while kernels still use it, since the pool waits before it reuses any.
class Run {
 public:
  Run(const Work& work, Device& device, const Resident<const Job*>& jobs)
      : work_(work),
        device_(device),
        driver_(device.driver()),
        capacity_(driver_.capacity()),
        all_rows_(work.rows * work.jobs.size()) {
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
      if (is_drawn(work_.jobs[i]) && !work_.jobs[i].keeps_all) waiting.push_back({i, 0, 0, 0, 0});
    }
    if (waiting.empty()) return;
    chosen_ = {device_, all_rows_};
    shared_.chosen = chosen_.get();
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
    drawn_rows_ = sorted_tasks(launch, Kernel::key_by_parameter, all_rows_, 64);
    if (work_.jobs.size() > 1) {
      launch.visits = drawn_rows_.get();
      drawn_rows_ = sorted_tasks(launch, Kernel::key_by_job, all_rows_, job_bits(all_rows_));
    }
    shared_.drawn_rows = drawn_rows_.get();
  }

  /// Returns false if a given point was not finite.
  bool write_columns() {
    // Fewer would not fill the GPU, however they were arranged.
    const std::uint32_t least_sorted = capacity_.threads / 4;
    const bool can_fault = work_.jobs[0].points == Job::Points::given;
    std::uint32_t has_fault = 0;
    const Room<std::uint32_t> fault(device_, 1);
    if (can_fault) driver_.copy(fault.get(), &has_fault, sizeof has_fault);

    for (std::uint64_t first = 0; first < all_rows_; first += capacity_.tasks) {
      const StageShare progress("measuring", static_cast<double>(first) / all_rows_);
      report_progress("measuring", 0);
      const std::uint32_t tasks = std::min<std::uint64_t>(capacity_.tasks, all_rows_ - first);
      Launch launch = shared_;
      launch.first_row = first;
      launch.fault = fault.get();
      Room<std::uint32_t> visits;
      if (work_.sorts_by_place && tasks >= least_sorted) {
        visits = sorted_tasks(launch, Kernel::key_by_place, tasks, place_bits + job_bits(tasks));
        launch.visits = visits.get();
      }
      start(launch, Kernel::emit, tasks);
      driver_.wait();
    }
    if (can_fault) driver_.copy(&has_fault, fault.get(), sizeof has_fault);
    return has_fault == 0;
  }

 private:
  void make_workspace() {
    constexpr std::size_t most_numbers = 1 << 23;
    const auto [parameters, registers, operands, stack] = shared_.needs;
    const std::size_t each = std::size_t{parameters} + registers + operands + stack;
    most_threads_ = std::numeric_limits<std::uint32_t>::max();
    if (each == 0) return;
    most_threads_ = std::clamp<std::size_t>(std::min(most_numbers / each, 4 * all_rows_), 1024,
                                            capacity_.threads);
    workspace_ = {device_, each * most_threads_};
    shared_.workspace = workspace_.get();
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
    const Room<std::byte> room(device_, scratch.bytes);
    scratch.data = room.get();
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
    const Room<Stretch> stretches(device_, round.size());
    const Room<std::uint32_t> kept(device_, round.size());
    const Room<kernel::Verdict> verdicts(device_, tasks);
    const Room<std::uint32_t> ranks(device_, tasks);
    driver_.copy(stretches.get(), round.data(), round.size_bytes());

    Launch launch = shared_;
    launch.stretches = stretches.get();
    launch.stretch_count = round.size();
    launch.kept = kept.get();
    launch.verdicts = verdicts.get();
    launch.ranks = ranks.get();
    start(launch, Kernel::judge, tasks);
    with_scratch([&](auto& scratch) { driver_.accumulate(ranks.get(), tasks, scratch); });
    start(launch, Kernel::select, tasks);

    std::vector<std::uint32_t> counts(round.size());
    driver_.copy(counts.data(), kept.get(), std::span(counts).size_bytes());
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

  Room<std::uint32_t> sorted_tasks(Launch launch, Kernel key, std::uint32_t tasks, int key_bits) {
    const Room<std::uint64_t> keys(device_, 2 * std::size_t{tasks});
    const Room<std::uint32_t> keyed(device_, tasks);
    Room<std::uint32_t> sorted(device_, tasks);
    launch.keys = keys.get();
    launch.keyed_tasks = keyed.get();
    start(launch, key, tasks);
    const Driver::Pairs pairs{keys.get(),   keyed.get(), keys.get() + tasks,
                              sorted.get(), tasks,       key_bits};
    with_scratch([&](auto& scratch) { driver_.sort(pairs, scratch); });
    return sorted;
  }

  const Work& work_;
  Device& device_;
  Driver& driver_;
  Driver::Capacity capacity_;
  std::uint64_t all_rows_;
  /// The arguments that every kernel gets.
  Launch shared_{};
  std::uint32_t most_threads_ = 0;
  Room<double> workspace_;
  Room<std::uint64_t> chosen_;
  Room<std::uint32_t> drawn_rows_;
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
