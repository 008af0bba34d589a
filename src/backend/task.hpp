#pragma once

#include "base/device_copies.hpp"
#include "kernel/job.hpp"

namespace headrace::backend {

/// A job, and where its program and its plan keep their copies for a GPU.
struct Task {
  kernel::Job job;
  const DeviceCopies* program_copies;
  /// Null unless the job's points are drawn.
  const DeviceCopies* plan_copies = nullptr;
};

}  // namespace headrace::backend
