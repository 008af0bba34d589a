#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "headrace/array.hpp"
#include "io/atomic_file.hpp"

namespace headrace::io {

/// Writes a file's body and reports progress, so that the Watcher can cancel.
class Writer {
 public:
  /// Encodes items `begin` to `end` at `out`, and returns the end of the output.
  using Encoder = std::function<char*(std::size_t begin, std::size_t end, char* out)>;

  /// `total_items` is the sum of `items` over all the calls of `encode`.
  Writer(AtomicFile& file, std::size_t total_items) : file_(file), total_(total_items) {}

  /// Encodes blocks on all threads and writes them in order. Blocks start at multiples of 3 items,
  /// as base64 needs. One item takes at most `item_bytes`, and there is room for two more.
  void encode(std::size_t items, std::size_t item_bytes, const Encoder& encoder);

 private:
  AtomicFile& file_;
  std::size_t total_;
  std::size_t done_ = 0;
};

/// The elements as every binary format here stores them: little-endian.
std::string_view bytes_of(const Array& array);

}  // namespace headrace::io
