#pragma once

#include <cstddef>

#include "cpu/columns.hpp"

namespace headrace::cpu {

/// Uninitialised memory that lasts until the end of a scope, and costs a few instructions.
/// A thread's scratches form a stack, and only the newest may be taken from.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Padded as the kernels need.
  template <class T = double>
  T* column(std::size_t rows) {
    return static_cast<T*>(take(padded(rows) * sizeof(T)));
  }
  Columns3 triple(std::size_t rows) { return {column(rows), column(rows), column(rows)}; }

 private:
  struct Stack;

  void* take(std::size_t bytes);

  Stack& stack_;
  std::size_t chunk_;
  std::size_t used_;
};

}  // namespace headrace::cpu
