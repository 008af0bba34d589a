#pragma once

#include "headrace/batch.hpp"
#include "io/atomic_file.hpp"

namespace headrace::io {

// The columns must be on the host, and must have passed check_table.
void write_vtp(const Batch& columns, AtomicFile& file);
void write_csv(const Batch& columns, AtomicFile& file);
void write_ply(const Batch& columns, AtomicFile& file);

}  // namespace headrace::io
