#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/mirror.hpp"
#include "cuda/device.hpp"

namespace headrace::cuda {

/// A view, and what keeps the memory that it points to.
template <class View>
struct Resident {
  View view;
  Needs needs;
  std::vector<std::shared_ptr<const void>> memory;
};

/// Copies the arrays of a view to a GPU. Small ones travel together.
class Image final : public Mirror {
 public:
  explicit Image(Device& device) : device_(device) {}

  Device& device() const { return device_; }
  kernel::TapeView tape(const kernel::TapeView& own, std::size_t outputs);
  /// Makes sure of so much room for each thread that reads the view.
  void need(const Needs& needs);
  /// Keeps something else that the view points to.
  void hold(std::shared_ptr<const void> memory) { memory_.push_back(std::move(memory)); }
  template <class View>
  const View& include(const std::shared_ptr<const Resident<View>>& other) {
    need(other->needs);
    hold(other);
    return other->view;
  }

  /// Only after this are all the arrays there.
  template <class View>
  std::shared_ptr<const Resident<View>> finish(const View& view) && {
    send_staged();
    return std::make_shared<Resident<View>>(Resident<View>{view, needs_, std::move(memory_)});
  }

 private:
  const void* copy_bytes(std::span<const std::byte> bytes) override;
  std::byte* allocate(std::size_t bytes);
  void send_staged();

  Device& device_;
  Needs needs_;
  std::vector<std::shared_ptr<const void>> memory_;
  /// What is to go to the start of `chunk_`.
  std::vector<std::byte> staged_;
  std::byte* chunk_ = nullptr;
  std::size_t chunk_size_ = 0;
};

}  // namespace headrace::cuda
