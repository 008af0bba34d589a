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

/// Makes the steps that follow the one last taken, on threads of its own, and on into the next
/// epoch. It borrows the schedule, and serves one caller at a time.
class Prefetcher {
 public:
  explicit Prefetcher(const Schedule& schedule);
  /// Cancels the work in hand, and waits for the threads.
  ~Prefetcher();
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  /// Works ahead from `place`. Work for any other is thrown away.
  void seek(Place place);
  /// Waits for the step at `place`, and finishes it.
  Step::Result take(Place place);

 private:
  using Clock = std::chrono::steady_clock;
  struct Job;

  bool worth_handing_over() const;
  void note_cost(Clock::duration cost);
  void top_up(std::unique_lock<std::mutex>& lock);
  void drop_all();
  Step::Result make_here(Place place);
  void serve(bool serial);
  void work_on(Job& job, std::unique_lock<std::mutex>& lock);

  const Schedule& schedule_;
  std::vector<std::thread> workers_;
  // For the caller alone.
  Place next_;
  int cheap_in_a_row_ = 0;

  std::mutex mutex_;
  std::condition_variable task_added_;
  std::condition_variable job_done_;
  /// The steps not yet taken, and those among them that have tasks left to claim.
  std::deque<std::shared_ptr<Job>> jobs_, open_jobs_;
  std::size_t most_in_a_claim_ = 1;
  bool stopping_ = false;
};

}  // namespace headrace::pipeline
