#include "simd/scratch.hpp"

#include <algorithm>
#include <vector>

namespace headrace::simd {

Scratch::Scratch() : top_(top_of_this_thread()), before_(top_) {}

Scratch::Top& Scratch::top_of_this_thread() {
  thread_local Top top;
  return top;
}

void Scratch::go_to_chunk_of(std::size_t bytes) {
  constexpr std::size_t chunk_bytes = 256 << 10;
  thread_local std::vector<Buffer<std::byte>> chunks;
  do {
    if (top_.chunks_used == chunks.size()) chunks.emplace_back(std::max(bytes, chunk_bytes));
    Buffer<std::byte>& chunk = chunks[top_.chunks_used++];
    top_.next = chunk.data();
    top_.room = chunk.size();
  } while (top_.room < bytes);
}

}  // namespace headrace::simd
