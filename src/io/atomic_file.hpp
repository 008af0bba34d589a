#pragma once

#include <cstdint>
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

  /// Unbuffered, so pass large blocks.
  void write(std::string_view bytes);
  void seek(std::uint64_t offset);
  /// Starts writing to the disk, so that a later `commit` has less to wait for.
  void start_flush() const;
  void commit();
  /// As `commit`, but never replaces a file, even one that is committed at the same moment.
  void commit_if_absent();

 private:
  void flush_to_disk() const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// With its parents, unless it is there. Throws FileError.
void make_folder(const std::filesystem::path& folder);

/// Removes the hidden files that killed processes have left in `folder`, and none that is still
/// being written.
void remove_abandoned_files(const std::filesystem::path& folder);

/// The file that writing to `path` would create or replace, with symbolic links followed.
/// Throws unless that file is writable, and is either a regular file or absent.
std::filesystem::path writable_target(const std::filesystem::path& path);

}  // namespace headrace::io
