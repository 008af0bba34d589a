#pragma once

#include <cstddef>
#include <utility>

#include "simd/columns.hpp"

namespace headrace::simd {

/// Uninitialised memory that lasts until the end of a scope, and costs a few instructions.
/// It is a stack allocator: only a thread's newest Scratch may be taken from.
class Scratch {
 public:
  Scratch();
  ~Scratch() { top_ = before_; }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Padded as the kernels need.
  template <class T = double>
  T* column(std::size_t rows) {
    return static_cast<T*>(take(padded(rows) * sizeof(T)));
  }
  Columns3 triple(std::size_t rows) { return {column(rows), column(rows), column(rows)}; }

 private:
  struct Top {
    std::size_t chunks_used = 0;
    std::byte* next = nullptr;
    std::size_t room = 0;
  };

  static Top& top_of_this_thread();
  void go_to_chunk_of(std::size_t bytes);
  void* take(std::size_t bytes) {
    // The spare cache line keeps columns of a block from sharing cache sets.
    bytes = bytes / 64 * 64 + 64;
    if (top_.room < bytes) go_to_chunk_of(bytes);
    top_.room -= bytes;
    return std::exchange(top_.next, top_.next + bytes);
  }

  Top& top_;
  Top before_;
};

}  // namespace headrace::simd
