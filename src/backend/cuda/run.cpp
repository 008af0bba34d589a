#include <algorithm>
#include <bit>
#include <limits>

#include "backend/cuda/arena.hpp"
#include "backend/cuda/device.hpp"
#include "backend/cuda/referrals.hpp"
#include "backend/rejection.hpp"
#include "base/fail.hpp"
#include "base/progress.hpp"

namespace headrace::cuda {
namespace {

using backend::Task;

bool is_plain(const Task& task) {
  const Job& job = task.job;
  const bool has_inside = job.program.leaves[0].kind == kernel::Leaf::Kind::mesh;
  const bool tests_nothing = job.plan.accepts_all && !job.evaluates;
  const bool has_plain_plan = job.plan.is_boundary() ? !job.is_drawn() || job.plan.accepts_all
                                                     : job.plan.interior.cover.boxes.empty();
  return job.program.is_fixed_mesh() && (has_inside || tests_nothing) && has_plain_plan &&
         job.plan.criteria.tape.size == 0 && job.query.detail != kernel::Detail::closest &&
         job.target.is_whole();
}

/// Whether the hits cost enough that neighbouring threads should get neighbouring points. A grid's
/// rows are near each other as they come.
bool is_worth_sorting(const Task& task) {
  const Job& job = task.job;
  const auto is_mesh = [](const kernel::Leaf& leaf) { return leaf.mesh != nullptr; };
  return job.evaluates && job.points != Job::Points::grid &&
         job.query.detail != kernel::Detail::sign &&
         (job.program.leaves.size >= 64 || std::ranges::any_of(job.program.leaves, is_mesh));
}

/// Whether the kernel `distance` serves a plain task.
bool is_single_interior(const Task& task) {
  return !task.job.plan.is_boundary() && task.job.query.precision == kernel::Precision::single;
}

class Run {
 public:
  Run(Device& device, std::span<const Task> tasks, std::uint64_t rows)
      : tasks_(tasks),
        rows_(rows),
        jobs_(upload_jobs(device, tasks)),
        driver_(device.driver()),
        capacity_(driver_.capacity()),
        all_rows_(rows * tasks.size()),
        for_call_(device),
        for_step_(device) {
    shared_.is_plain = std::ranges::all_of(tasks, is_plain);
    shared_.jobs = jobs_->view;
    shared_.rows = rows;
    shared_.each = jobs_->workspace;
    make_workspace();
    // Questions and answers take about 150 bytes a task, on the host too.
    if (refers(Kernel::judge) || refers(Kernel::emit)) {
      capacity_.tasks = std::min(capacity_.tasks, std::uint32_t{1} << 20);
    }
  }

  /// Tries candidates in rounds, until every job has its rows.
  void choose_candidates() {
    std::vector<CandidateRange> waiting;
    for (std::uint32_t i = 0; i < tasks_.size(); ++i) {
      const Job& job = tasks_[i].job;
      if (job.is_drawn() && !job.plan.accepts_all) waiting.push_back({i, 0, 0, 0, 0});
    }
    if (waiting.empty()) return;
    shared_.chosen = for_call_.take<std::uint64_t>(all_rows_);
    const auto is_done = [&](const CandidateRange& range) { return range.found >= rows_; };
    for (; !waiting.empty(); std::erase_if(waiting, is_done)) {
      double left = 0;
      for (const CandidateRange& range : waiting) left += static_cast<double>(rows_ - range.found);
      const ProgressScope progress("sampling", 1 - left / all_rows_);
      report_progress("sampling", 0);
      run_round(plan_round(waiting));
    }
  }

  /// Sorts all rows by their parameter, and then back into their jobs.
  void order_rows() {
    if (std::ranges::all_of(tasks_, [](const Task& task) { return task.job.order.parameter < 0; }))
      return;
    if (all_rows_ > std::numeric_limits<std::int32_t>::max()) {
      fail<GpuError>("the CUDA back end sorts at most 2^31 - 1 rows in a call, not {}", all_rows_);
    }
    Launch launch = shared_;
    launch.visits = sorted_tasks(launch, Kernel::key_by_parameter, all_rows_, 64, for_call_);
    shared_.drawn_rows = tasks_.size() == 1 ? launch.visits
                                            : sorted_tasks(launch, Kernel::key_by_job, all_rows_,
                                                           job_bits(all_rows_), for_call_);
    for_step_.reset();
  }

  /// Returns false if a given point was not finite.
  bool write_columns() {
    const bool can_fault = tasks_[0].job.points == Job::Points::given;
    std::uint32_t has_fault = 0;
    shared_.fault = for_call_.take<std::uint32_t>(1);
    if (can_fault) driver_.copy(shared_.fault, &has_fault, sizeof has_fault);
    for (std::uint64_t first = 0; first < all_rows_; first += capacity_.tasks) {
      const ProgressScope progress("measuring", static_cast<double>(first) / all_rows_);
      report_progress("measuring", 0);
      write_rows(first, std::min<std::uint64_t>(capacity_.tasks, all_rows_ - first));
    }
    if (can_fault) driver_.copy(&has_fault, shared_.fault, sizeof has_fault);
    for_call_.reset();
    return has_fault == 0;
  }

 private:
  void write_rows(std::uint64_t first, std::uint32_t tasks) {
    Launch launch = shared_;
    launch.first_row = first;
    Kernel last = Kernel::emit;
    // Fewer tasks would not fill the GPU, however they were arranged.
    if (tasks >= capacity_.threads / 4 && std::ranges::any_of(tasks_, is_worth_sorting)) {
      if (launch.is_plain && std::ranges::all_of(tasks_, is_single_interior)) {
        launch.points = for_step_.take<StoredPoint>(tasks);
        last = Kernel::distance;
      }
      launch.visits = sorted_tasks(launch, Kernel::key_by_place, tasks,
                                   place_bits + job_bits(tasks), for_step_);
    }
    run_with_host(launch, last, tasks);
    for_step_.reset();
  }

  double rate_of(const CandidateRange& range) const {
    return tasks_[range.job].job.plan.acceptance_rate;
  }

  void make_workspace() {
    constexpr std::size_t most_numbers = 1 << 23;
    const auto [parameters, registers, operands, stack] = shared_.each;
    const std::size_t each = std::size_t{parameters} + registers + operands + stack;
    most_threads_ = std::numeric_limits<std::uint32_t>::max();
    if (each == 0) return;
    most_threads_ = std::clamp<std::size_t>(most_numbers / each, 128, capacity_.threads);
    shared_.workspace = for_call_.take<double>(each * most_threads_);
  }

  void start(Launch launch, Kernel kernel, std::uint32_t tasks) {
    launch.kernel = kernel;
    launch.tasks = tasks;
    launch.threads = std::min(tasks, most_threads_);
    driver_.launch(launch);
  }

  bool refers(Kernel kernel) const {
    return std::ranges::any_of(tasks_,
                               [&](const Task& task) { return may_refer(task.job, kernel); });
  }

  /// Starts the kernel, and sees to the tasks that it refers to the host.
  void run_with_host(Launch launch, Kernel kernel, std::uint32_t tasks) {
    if (!refers(kernel)) return start(launch, kernel, tasks);
    launch.kernel = kernel;
    Referrals& referrals = launch.referrals;
    referrals.ranks = for_step_.take<std::uint32_t>(tasks);
    start(launch, kernel, tasks);
    with_scratch([&](auto& scratch) { driver_.accumulate(referrals.ranks, tasks, scratch); });
    std::uint32_t count = 0;
    driver_.copy(&count, referrals.ranks + tasks - 1, sizeof count);
    if (count == 0) return;

    std::vector<double> questions(count * question_size(launch.each));
    referrals.pass = Referrals::Pass::ask;
    referrals.questions = for_step_.take<double>(questions.size());
    start(launch, kernel, tasks);
    driver_.copy(questions.data(), referrals.questions, std::span(questions).size_bytes());

    const std::vector<kernel::Hit<double>> answers = answer(tasks_, launch, questions);
    auto* const copies = for_step_.take<kernel::Hit<double>>(count);
    driver_.copy(copies, answers.data(), std::span(answers).size_bytes());
    referrals.pass = Referrals::Pass::answer;
    referrals.answers = copies;
    start(launch, kernel, tasks);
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
  std::span<CandidateRange> plan_round(std::span<CandidateRange> waiting) const {
    // Another round costs far more than some spare candidates. The 1% is for the rate's error.
    constexpr double deviations = 5;
    std::uint32_t tasks = 0;
    std::size_t count = 0;
    for (; count < waiting.size() && tasks < capacity_.tasks; ++count) {
      CandidateRange& range = waiting[count];
      const auto needed = static_cast<double>(rows_ - range.found);
      const double wanted = 1.01 * candidates_for(needed, rate_of(range), deviations);
      range.first_task = tasks;
      tasks += static_cast<std::uint32_t>(std::min<double>(wanted, capacity_.tasks - tasks));
      range.end_task = tasks;
    }
    return waiting.first(count);
  }

  void run_round(std::span<CandidateRange> round) {
    const std::uint32_t tasks = round.back().end_task;
    auto* const ranges = for_step_.take<CandidateRange>(round.size());
    driver_.copy(ranges, round.data(), round.size_bytes());

    Launch launch = shared_;
    launch.ranges = ranges;
    launch.range_count = round.size();
    launch.kept = for_step_.take<std::uint32_t>(round.size());
    launch.verdicts = for_step_.take<kernel::Verdict>(tasks);
    launch.ranks = for_step_.take<std::uint32_t>(tasks);
    // Only a cell that the mesh crosses needs a ray, and one such thread holds up its warp. The
    // sort costs more than it saves in a round that does not fill the GPU twice.
    const auto has_cells = [&](const CandidateRange& range) {
      return !tasks_[range.job].job.plan.interior.region.cells.empty();
    };
    if (tasks >= 2 * capacity_.threads && std::ranges::all_of(round, has_cells)) {
      const auto range_bits = static_cast<int>(std::bit_width(round.size() - 1));
      launch.visits =
          sorted_tasks(launch, Kernel::key_by_cell, tasks, cell_bits + range_bits, for_step_);
    }
    run_with_host(launch, Kernel::judge, tasks);
    with_scratch([&](auto& scratch) { driver_.accumulate(launch.ranks, tasks, scratch); });
    start(launch, Kernel::select, tasks);

    std::vector<std::uint32_t> counts(round.size());
    driver_.copy(counts.data(), launch.kept, std::span(counts).size_bytes());
    for_step_.reset();
    for (std::size_t i = 0; i < round.size(); ++i) {
      CandidateRange& range = round[i];
      range.found += counts[i];
      range.first_candidate += range.end_task - range.first_task;
      check_headway(range.first_candidate, rate_of(range), range.found);
    }
  }

  /// Enough bits to number the jobs that so many consecutive rows belong to.
  int job_bits(std::uint64_t rows) const {
    return static_cast<int>(
        std::bit_width(std::min<std::uint64_t>(tasks_.size() - 1, rows / rows_ + 1)));
  }

  /// The result lies in `arena`.
  const std::uint32_t* sorted_tasks(Launch launch, Kernel key, std::uint32_t tasks, int key_bits,
                                    Arena& arena) {
    launch.keys = for_step_.take<std::uint64_t>(tasks);
    launch.keyed_tasks = for_step_.take<std::uint32_t>(tasks);
    start(launch, key, tasks);
    const Driver::Pairs pairs{launch.keys,
                              launch.keyed_tasks,
                              for_step_.take<std::uint64_t>(tasks),
                              arena.take<std::uint32_t>(tasks),
                              tasks,
                              key_bits};
    with_scratch([&](auto& scratch) { driver_.sort(pairs, scratch); });
    return pairs.sorted_values;
  }

  std::span<const Task> tasks_;
  std::uint64_t rows_;
  std::shared_ptr<const DeviceCopy<const Job*>> jobs_;
  Driver& driver_;
  Driver::Capacity capacity_;
  std::uint64_t all_rows_;
  /// The arguments that every kernel gets.
  Launch shared_{};
  std::uint32_t most_threads_ = 0;
  Arena for_call_;
  Arena for_step_;
};

}  // namespace

bool run(Device& device, std::span<const backend::Task> tasks, std::uint64_t rows) {
  if (rows == 0 || tasks.empty()) return true;
  Run steps(device, tasks, rows);
  steps.choose_candidates();
  steps.order_rows();
  return steps.write_columns();
}

}  // namespace headrace::cuda
