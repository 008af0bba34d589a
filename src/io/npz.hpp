#pragma once

#include <filesystem>

#include "headrace/batch.hpp"
#include "io/zip.hpp"

namespace headrace::io {

/// The arrays may differ in length.
void write_npz(const Batch& columns, AtomicFile& file);

/// Reads arrays on demand from a file that write_npz wrote. Throws FileError, and InvalidInput for
/// a file that is damaged or has another layout.
class NpzReader {
 public:
  explicit NpzReader(std::filesystem::path path,
                     ZipReader::Headers headers = ZipReader::Headers::checked);

  const std::vector<std::string>& names() const { return names_; }
  /// A whole array, whose CRC is checked.
  Array read(std::string_view name);
  /// One row of an array. The CRC covers only a whole array, so the caller must verify the row.
  Array read_unchecked_row(std::string_view name, std::int64_t row);

  const ZipReader& archive() const { return archive_; }

 private:
  struct Header {
    DType dtype;
    Array::Extents shape;
  };

  /// Opens the array's member, and reads up to its first element.
  Header open(std::string_view name);
  Array take(DType dtype, Array::Extents shape);
  void require(bool is_valid) const;

  ZipReader archive_;
  std::vector<std::string> names_;
};

}  // namespace headrace::io
