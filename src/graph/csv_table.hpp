#pragma once

#include <cstdint>
#include <filesystem>

#include "headrace/array.hpp"
#include "io/atomic_file.hpp"

namespace headrace::graph {

enum class Fields : std::uint8_t { integers, numbers, numbers_or_missing };

/// Reads a CSV file with no header, gzipped or not, as (rows, columns): int64 if every field is an
/// integer, else float32. Blank lines are skipped, but are missing values in a file of one column;
/// trailing blank lines count only up to `expected_rows`. Commas that end every row are ignored, or
/// refused if values may be missing. Throws InvalidInput, naming the row, and FileError.
Array read_table(const std::filesystem::path& path, Fields fields, std::int64_t expected_rows = 0);

/// Whether two files, each gzipped or not, have the same lines.
bool have_same_text(const std::filesystem::path& first, const std::filesystem::path& second);

/// Writes every `step`-th row, gzipped.
void write_table(const Array& table, std::int64_t step, io::AtomicFile& file);

}  // namespace headrace::graph
