#pragma once

#include <filesystem>
#include <fstream>
#include <optional>

#include "headrace/batch.hpp"

namespace headrace::io {

/// Reads what write_npz wrote, and only the bytes asked for. Throws FileError, and InvalidInput for
/// a file that is cut short or of another make.
class NpzReader {
 public:
  explicit NpzReader(std::filesystem::path path);

  std::vector<std::string> names() const;
  /// All of an array, or one row of it.
  Array read(std::string_view name, std::optional<std::int64_t> row = {});

 private:
  struct Stored {
    std::string name;
    DType dtype = DType::boolean;
    Array::Extents shape{};
    std::uint64_t offset = 0;
  };

  std::string take(std::size_t bytes);
  std::uint64_t take_number(std::size_t bytes);
  void read_header(Stored& array, std::uint64_t end);
  void require(bool is_sound) const;

  std::filesystem::path path_;
  std::ifstream file_;
  std::vector<Stored> arrays_;
};

}  // namespace headrace::io
