#pragma once

#include <filesystem>
#include <string_view>

namespace headrace::io {

/// A file that appears whole or not at all. Bytes go to a hidden file beside it, which `commit`
/// renames and the destructor otherwise removes. Failures are thrown as FileError.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Unbuffered, so pass large pieces.
  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// The file that writing to `path` would make or replace, which for a link is the one it names.
/// Throws unless that is a plain file, or absent, and may be written.
std::filesystem::path writable_target(const std::filesystem::path& path);

}  // namespace headrace::io
