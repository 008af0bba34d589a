#include "backend/cuda/uploader.hpp"

#include <algorithm>

namespace headrace::cuda {

void Uploader::reserve(const Workspace& workspace) {
  for (const auto part :
       {&Workspace::parameters, &Workspace::registers, &Workspace::operands, &Workspace::stack}) {
    workspace_.*part = std::max(workspace_.*part, workspace.*part);
  }
}

const void* Uploader::upload(std::span<const std::byte> bytes) {
  constexpr std::size_t alignment = 16;
  constexpr std::size_t least_chunk = 1 << 14;
  constexpr std::size_t most_chunk = 1 << 20;
  if (bytes.empty()) return nullptr;
  if (bytes.size() > least_chunk || !device_.pool().keeps()) {
    std::byte* const own = allocate(bytes.size());
    device_.copy(own, bytes.data(), bytes.size());
    return own;
  }
  if (staged_.size() + bytes.size() > chunk_size_) {
    send_staged();
    chunk_size_ = std::clamp(4 * chunk_size_, least_chunk, most_chunk);
    chunk_ = allocate(chunk_size_);
  }
  const std::byte* const place = chunk_ + staged_.size();
  staged_.insert(staged_.end(), bytes.begin(), bytes.end());
  staged_.resize((staged_.size() + alignment - 1) / alignment * alignment);
  return place;
}

std::byte* Uploader::allocate(std::size_t bytes) {
  const std::shared_ptr<void> memory = device_.allocate(bytes);
  memory_.push_back(memory);
  return static_cast<std::byte*>(memory.get());
}

void Uploader::send_staged() {
  device_.copy(chunk_, staged_.data(), staged_.size());
  staged_.clear();
}

}  // namespace headrace::cuda
