#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "pipeline/step.hpp"

namespace headrace::pipeline {

/// Makes the steps after the last one taken on its own worker threads, also across the end of an
/// epoch. It borrows the schedule, and serves one caller at a time.
class Prefetcher {
 public:
  /// The workers take `gpu` for their current one, as GpuScope has it.
  Prefetcher(const Schedule& schedule, int gpu);
  /// Cancels the work in progress, and joins the workers.
  ~Prefetcher();
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  /// Starts prefetching from `cursor`. Work queued from any other cursor is discarded.
  void seek(Cursor cursor);
  /// Waits for the step at `cursor`, and finishes it.
  Step::Result take(Cursor cursor);

 private:
  using Clock = std::chrono::steady_clock;
  struct Job;

  bool worth_handing_over() const;
  void note_cost(Clock::duration cost);
  void top_up(std::unique_lock<std::mutex>& lock);
  void drop_all();
  Step::Result make_here(Cursor cursor);
  void serve(bool serial, int gpu);
  void work_on(Job& job, std::unique_lock<std::mutex>& lock);

  const Schedule& schedule_;
  std::vector<std::thread> workers_;
  // Used only by the calling thread.
  Cursor next_;
  int cheap_in_a_row_ = 0;

  std::mutex mutex_;
  std::condition_variable task_added_;
  std::condition_variable job_done_;
  /// `jobs_` has the steps not yet taken, and `open_jobs_` the ones with unclaimed tasks.
  std::deque<std::shared_ptr<Job>> jobs_, open_jobs_;
  std::size_t tasks_per_claim_ = 1;
  bool stopping_ = false;
};

}  // namespace headrace::pipeline
