#pragma once

#include <cstddef>

#include "headrace/io.hpp"
#include "io/atomic_file.hpp"

namespace headrace::io {

/// What a format is asked to write. The columns have passed checked_row_count.
struct Contents {
  const Batch& columns;
  std::size_t rows;
  const SaveOptions& options;
};

void write_npz(const Contents& contents, AtomicFile& file);
void write_vtp(const Contents& contents, AtomicFile& file);
void write_csv(const Contents& contents, AtomicFile& file);
void write_ply(const Contents& contents, AtomicFile& file);
void write_png(const Contents& contents, AtomicFile& file);

}  // namespace headrace::io
