#include "pipeline/prefetcher.hpp"

#include <algorithm>
#include <atomic>

#include "base/gpu.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "headrace/runtime.hpp"

namespace headrace::pipeline {
namespace {

// A step faster than this runs on the calling thread: handing it to a worker would cost more.
constexpr std::chrono::microseconds cheap_step{25};
constexpr int cheap_steps_to_be_sure = 4;

constexpr std::chrono::milliseconds time_between_reports{10};

struct Dropped {};

}  // namespace

struct Prefetcher::Job {
  Job(const Schedule& schedule, Cursor at) : cursor(at), step(schedule, at) {}

  Cursor cursor;
  Step step;
  std::atomic<bool> dropped{false};
  // Guarded by the prefetcher's mutex.
  std::size_t claimed = 0;
  std::size_t finished = 0;
  bool done = false;
  Clock::duration cost{};
  /// An exception that is not an item's own error, such as std::bad_alloc.
  std::exception_ptr failure;
};

Prefetcher::Prefetcher(const Schedule& schedule, int gpu) : schedule_(schedule) {
  const LoaderOptions& options = schedule.options();
  const auto tasks = static_cast<std::int64_t>(
      Step::tasks_for(schedule.source().impl().traits(), options.batch_size));
  const int threads = get_num_threads();
  const std::int64_t count =
      std::min<std::int64_t>(options.num_workers.value_or(threads), tasks * options.prefetch);
  tasks_per_claim_ = std::max<std::int64_t>(1, tasks / (8 * count + 1));
  // If there are fewer workers than threads, each item's parallel loops also use the thread pool.
  const bool serial = count >= threads;
  workers_.reserve(count);
  while (std::ssize(workers_) < count) {
    std::thread worker = start_quiet_thread([this, serial, gpu] { serve(serial, gpu); });
    if (!worker.joinable()) break;  // The prefetcher works with fewer workers, or none.
    workers_.push_back(std::move(worker));
  }
}

Prefetcher::~Prefetcher() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    drop_all();
  }
  task_added_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

bool Prefetcher::worth_handing_over() const {
  return !workers_.empty() && cheap_in_a_row_ < cheap_steps_to_be_sure;
}

void Prefetcher::note_cost(Clock::duration cost) {
  // A slow step cancels only one cheap step, so that a stray delay does not wake the workers.
  cheap_in_a_row_ =
      std::clamp(cheap_in_a_row_ + (cost < cheap_step ? 1 : -1), 0, 2 * cheap_steps_to_be_sure);
  if (cost > 40 * cheap_step) cheap_in_a_row_ = 0;
}

void Prefetcher::drop_all() {
  for (const auto& job : jobs_) job->dropped = true;
  jobs_.clear();
  open_jobs_.clear();
}

/// Queues steps up to the prefetch depth, and releases the lock.
void Prefetcher::top_up(std::unique_lock<std::mutex>& lock) {
  std::size_t tasks = 0;
  while (worth_handing_over() && std::ssize(jobs_) < schedule_.options().prefetch) {
    jobs_.push_back(std::make_shared<Job>(schedule_, next_));
    open_jobs_.push_back(jobs_.back());
    tasks += jobs_.back()->step.tasks();
    next_ = schedule_.following(next_);
  }
  lock.unlock();
  if (tasks == 1) task_added_.notify_one();
  if (tasks > 1) task_added_.notify_all();
}

void Prefetcher::seek(Cursor cursor) {
  std::unique_lock lock(mutex_);
  if (jobs_.empty() || jobs_.front()->cursor != cursor) {
    drop_all();
    next_ = cursor;
  }
  top_up(lock);
}

Step::Result Prefetcher::take(Cursor cursor) {
  seek(cursor);
  std::unique_lock lock(mutex_);
  if (jobs_.empty()) {
    lock.unlock();
    return make_here(cursor);
  }
  const std::shared_ptr<Job> job = jobs_.front();
  while (!job_done_.wait_for(lock, time_between_reports, [&] { return job->done; })) {
    lock.unlock();
    report_progress("loading", 0);
    lock.lock();
  }
  jobs_.pop_front();
  note_cost(job->cost);
  top_up(lock);
  if (job->failure) std::rethrow_exception(job->failure);
  return job->step.finish();
}

Step::Result Prefetcher::make_here(Cursor cursor) {
  const auto start = Clock::now();
  Step step(schedule_, cursor);
  for (std::size_t task = 0; task < step.tasks(); ++task) step.run(task);
  step.assemble_if_allowed();
  note_cost(Clock::now() - start);
  if (worth_handing_over()) seek(schedule_.following(cursor));
  return step.finish();
}

void Prefetcher::serve(bool serial, int gpu) {
  const GpuScope current(gpu);
  std::optional<SerialScope> scope;
  if (serial) scope.emplace();
  std::unique_lock lock(mutex_);
  while (true) {
    task_added_.wait(lock, [&] { return stopping_ || !open_jobs_.empty(); });
    if (stopping_) return;
    // This reference is dropped before the next unlock, so the thread that takes a job frees it.
    const std::shared_ptr<Job> job = open_jobs_.front();
    work_on(*job, lock);
    if (job->done) job_done_.notify_one();
  }
}

/// Claims some of the job's tasks, and runs them without the lock.
void Prefetcher::work_on(Job& job, std::unique_lock<std::mutex>& lock) {
  const Watcher watcher([&job](std::string_view /*stage*/, double /*done*/) {
    if (job.dropped) throw Dropped{};
  });
  const auto run_unlocked = [&](const auto& work) {
    lock.unlock();
    const auto start = Clock::now();
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    const auto cost = Clock::now() - start;
    lock.lock();
    job.cost += cost;
    if (failure) job.failure = std::move(failure);
  };

  const std::size_t begin = job.claimed;
  const std::size_t end = job.claimed = std::min(begin + tasks_per_claim_, job.step.tasks());
  if (end == job.step.tasks()) open_jobs_.pop_front();
  run_unlocked([&] {
    for (std::size_t task = begin; task < end; ++task) job.step.run(task);
  });
  job.finished += end - begin;
  if (job.finished < job.step.tasks()) return;
  if (!job.failure) run_unlocked([&] { job.step.assemble_if_allowed(); });
  job.done = true;
}

}  // namespace headrace::pipeline
