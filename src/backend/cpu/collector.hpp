#pragma once

#include <span>

#include "kernel/job.hpp"

namespace headrace::cpu {

/// Hands out a plan's accepted candidates in the order of their indices, on any number of threads.
class Collector {
 public:
  /// Writes the next `count` candidates to the job's outputs: their points and parameters and,
  /// unless the job evaluates the shape, what they know of their hits. The outputs must include the
  /// points, and the plan and the stream must be the same in every call.
  void collect(const kernel::Job& job, std::size_t count);

 private:
  void collect_in_rounds(const kernel::Job& job, std::span<const kernel::Output> outputs,
                         std::size_t count);

  /// The candidate to go on from, and how many accepted ones from there on are already handed out.
  std::uint64_t next_ = 0;
  std::size_t handed_out_ = 0;
};

}  // namespace headrace::cpu
