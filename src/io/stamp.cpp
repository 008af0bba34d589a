#include "io/stamp.hpp"

#include <sys/stat.h>

namespace headrace::io {

std::optional<Stamp> stamp_of(const std::filesystem::path& path) {
  struct stat found{};
  if (::stat(path.c_str(), &found) != 0 || !S_ISREG(found.st_mode)) return std::nullopt;
  std::error_code vanished;
  return Stamp{std::filesystem::canonical(path, vanished),
               found.st_ino,
               found.st_size,
               {found.st_ctim.tv_sec, found.st_ctim.tv_nsec}};
}

}  // namespace headrace::io
