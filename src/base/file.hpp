#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace headrace {

/// A file that is open for reading. Failures are thrown as FileError.
class File {
 public:
  explicit File(std::filesystem::path path);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Absent unless it is a regular file.
  std::optional<std::uint64_t> size() const { return size_; }

  /// Reads the next bytes, and returns their number, which is 0 only at the end.
  std::size_t read(std::span<char> out);
  /// Fills `out` from `offset` on, from any thread. False if the file ends first.
  bool read_at(std::uint64_t offset, std::span<char> out) const;
  /// All the bytes of a regular file that is not empty. They outlast this object.
  std::shared_ptr<const char> map() const;

 private:
  std::filesystem::path path_;
  int descriptor_;
  std::optional<std::uint64_t> size_;
};

}  // namespace headrace
