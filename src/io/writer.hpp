#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "headrace/array.hpp"
#include "io/atomic_file.hpp"

namespace headrace::io {

/// Writes a file's body, and tells the Watcher how far it has come, which lets that cancel.
class Writer {
 public:
  /// Puts items `begin` to `end` at `out`, and returns where they stop.
  using Encoder = std::function<char*(std::size_t begin, std::size_t end, char* out)>;

  /// `total_items` is the sum over the calls to come of the items that they are given.
  Writer(AtomicFile& file, std::size_t total_items) : file_(file), total_(total_items) {}

  /// Encodes pieces on all threads and writes them in order. Pieces start at multiples of 3 items,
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
