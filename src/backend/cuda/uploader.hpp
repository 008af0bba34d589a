#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/device.hpp"

namespace headrace::cuda {

/// A flat view whose pointers are to a GPU's memory, and what keeps that memory.
template <class View>
struct DeviceCopy {
  View view;
  /// What a thread needs to run it.
  Workspace workspace;
  std::vector<std::shared_ptr<const void>> memory;
};

/// Copies the arrays of one view to a GPU. Small arrays travel together.
class Uploader {
 public:
  explicit Uploader(Device& device) : device_(device) {}

  Device& device() const { return device_; }

  /// Where the bytes will be on the GPU, which is null if there are none.
  const void* upload(std::span<const std::byte> bytes);
  /// Makes sure of so much workspace for each thread that reads the view.
  void reserve(const Workspace& workspace);
  /// For a view that points into another.
  template <class View>
  const View& include(const std::shared_ptr<const DeviceCopy<View>>& other) {
    reserve(other->workspace);
    memory_.push_back(other);
    return other->view;
  }

  /// Only after this are all the arrays there.
  template <class View>
  std::shared_ptr<const DeviceCopy<View>> finish(const View& view) && {
    send_staged();
    return std::make_shared<DeviceCopy<View>>(
        DeviceCopy<View>{view, workspace_, std::move(memory_)});
  }

 private:
  std::byte* allocate(std::size_t bytes);
  void send_staged();

  Device& device_;
  Workspace workspace_;
  std::vector<std::shared_ptr<const void>> memory_;
  /// What is to go to the start of `chunk_`.
  std::vector<std::byte> staged_;
  std::byte* chunk_ = nullptr;
  std::size_t chunk_size_ = 0;
};

/// The tasks' jobs on the GPU. Their programs, plans and meshes are uploaded once, and stay there
/// for as long as their owners live.
std::shared_ptr<const DeviceCopy<const kernel::Job*>> upload_jobs(
    Device& device, std::span<const backend::Task> tasks);

}  // namespace headrace::cuda
