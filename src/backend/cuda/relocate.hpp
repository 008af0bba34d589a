#pragma once

#include "backend/cuda/uploader.hpp"
#include "backend/task.hpp"

namespace headrace::cuda {

/// The tasks' jobs on the GPU. Their programs, plans and meshes are uploaded once, and stay there
/// for as long as their owners live.
std::shared_ptr<const DeviceCopy<const kernel::Job*>> upload_jobs(
    Device& device, std::span<const backend::Task> tasks);

}  // namespace headrace::cuda
