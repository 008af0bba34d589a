#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/columns.hpp"
#include "io/atomic_file.hpp"

// The formats that hold a table of columns, and what their writers share.

namespace headrace::io {

/// Throws InvalidInput unless all columns have the same length, and names that the formats can
/// hold.
void check_table(const Batch& columns);

// The columns must be on the host, and must have passed check_table.
void write_vtp(const Batch& columns, AtomicFile& file);
void write_csv(const Batch& columns, AtomicFile& file);
void write_ply(const Batch& columns, AtomicFile& file);

/// An (N, 3) array of x, y and z, with zeros for absent coordinates. It is float32 if all the
/// coordinate columns are, else float64.
Array positions_of(const Batch& columns);

/// A strided view of one number in each row: a scalar column, or a component of a vector column.
struct Scalar {
  std::string name;
  Array array;
  std::size_t stride = 1;
  std::size_t offset = 0;

  template <class T>
  const T& at(std::size_t row) const {
    return static_cast<const T*>(array.data())[row * stride + offset];
  }
};

/// The components of a vector column "u" are named "u_0", "u_1" and so on.
std::vector<Scalar> scalars_of(const Batch& columns);

/// Throws InvalidInput if renaming has given two scalars the same name.
void require_distinct_names(const std::vector<Scalar>& scalars);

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
