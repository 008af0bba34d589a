#include "cpu/scratch.hpp"

#include <algorithm>
#include <vector>

namespace headrace::cpu {

struct Scratch::Stack {
  static Stack& of_this_thread() {
    thread_local Stack stack;
    return stack;
  }

  std::vector<Buffer<std::byte>> chunks;
  std::size_t chunk = 0;
  std::size_t used = 0;
};

Scratch::Scratch() : stack_(Stack::of_this_thread()), chunk_(stack_.chunk), used_(stack_.used) {}

Scratch::~Scratch() {
  stack_.chunk = chunk_;
  stack_.used = used_;
}

void* Scratch::take(std::size_t bytes) {
  constexpr std::size_t chunk_bytes = 256 << 10;
  // The spare cache line keeps columns of a block from sharing cache sets.
  bytes = bytes / 64 * 64 + 64;
  for (auto& chunks = stack_.chunks;; ++stack_.chunk, stack_.used = 0) {
    if (stack_.chunk == chunks.size()) chunks.emplace_back(std::max(bytes, chunk_bytes));
    if (stack_.used + bytes <= chunks[stack_.chunk].size()) break;
  }
  stack_.used += bytes;
  return &stack_.chunks[stack_.chunk][stack_.used - bytes];
}

}  // namespace headrace::cpu
