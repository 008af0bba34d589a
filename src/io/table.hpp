#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/columns.hpp"
#include "io/atomic_file.hpp"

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

}  // namespace headrace::io
