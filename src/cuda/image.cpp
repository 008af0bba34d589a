#include "cuda/image.hpp"

#include <algorithm>

namespace headrace::cuda {

kernel::TapeView Image::tape(const kernel::TapeView& own, std::size_t outputs) {
  need({.registers = own.register_count, .operands = static_cast<std::uint32_t>(outputs)});
  const std::span instructions(own.instructions, own.instruction_count);
  const std::size_t constants =
      std::ranges::count(instructions, kernel::Op::constant, &kernel::Instruction::op);
  return {(*this)(instructions), (*this)(std::span(own.constants, constants)),
          own.instruction_count, own.register_count};
}

void Image::need(const Needs& needs) {
  for (const auto part : {&Needs::parameters, &Needs::registers, &Needs::operands, &Needs::stack}) {
    needs_.*part = std::max(needs_.*part, needs.*part);
  }
}

const void* Image::copy_bytes(std::span<const std::byte> bytes) {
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

std::byte* Image::allocate(std::size_t bytes) {
  const std::shared_ptr<void> memory = device_.allocate(bytes);
  hold(memory);
  return static_cast<std::byte*>(memory.get());
}

void Image::send_staged() {
  device_.copy(chunk_, staged_.data(), staged_.size());
  staged_.clear();
}

}  // namespace headrace::cuda
