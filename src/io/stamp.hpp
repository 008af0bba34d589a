#pragma once

#include <ctime>
#include <filesystem>
#include <optional>
#include <utility>

#include <sys/types.h>

namespace headrace::io {

/// Tells a file from others, and from what it held before.
struct Stamp {
  std::filesystem::path path;
  ino_t inode;
  off_t size;
  /// Of the last change to the inode. Unlike that of the contents, no program can set this back.
  std::pair<std::time_t, long> changed;

  friend auto operator<=>(const Stamp&, const Stamp&) = default;
};

/// Absent unless `path` is a regular file.
std::optional<Stamp> stamp_of(const std::filesystem::path& path);

}  // namespace headrace::io
