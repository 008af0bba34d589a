#pragma once

#include <filesystem>

#include "headrace/batch.hpp"
#include "io/zip.hpp"

namespace headrace::io {

/// The arrays may differ in length.
void write_npz(const Batch& columns, AtomicFile& file);

/// Reads what write_npz wrote, and only the bytes asked for. Throws FileError, and InvalidInput for
/// a file that is damaged or of another make.
class NpzReader {
 public:
  explicit NpzReader(std::filesystem::path path,
                     ZipReader::Headers headers = ZipReader::Headers::checked);

  const std::vector<std::string>& names() const { return names_; }
  /// A whole array, whose CRC is checked.
  Array read(std::string_view name);
  /// One row of an array. The CRC covers only the whole, so the caller must check these bytes.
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
  void require(bool is_sound) const;

  ZipReader archive_;
  std::vector<std::string> names_;
};

}  // namespace headrace::io
