#include "base/file.hpp"

#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.hpp"
#include "headrace/errors.hpp"

namespace headrace {

File::File(std::filesystem::path path) : path_(std::move(path)) {
  if (path_.native().find('\0') != std::string::npos) throw FileError("read", path_, EINVAL);
  descriptor_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw FileError("read", path_, errno);
  struct stat status{};
  if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

File::~File() { ::close(descriptor_); }

std::size_t File::read(std::span<char> out) {
  for (;;) {
    const ssize_t got = ::read(descriptor_, out.data(), out.size());
    if (got >= 0) return got;
    if (errno != EINTR) throw FileError("read", path_, errno);
    report_progress("reading", 0);  // The signal may be Ctrl-C.
  }
}

bool File::read_at(std::uint64_t offset, std::span<char> out) const {
  while (!out.empty()) {
    const ssize_t got = ::pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (got == 0) return false;
    if (got < 0 && errno != EINTR) throw FileError("read", path_, errno);
    if (got < 0) continue;
    offset += got;
    out = out.subspan(got);
  }
  return true;
}

std::shared_ptr<const char> File::map() const {
  const std::size_t size = size_.value_or(0);
  void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (start == MAP_FAILED) throw FileError("read", path_, errno);
  return {static_cast<char*>(start), [size](char* mapped) { ::munmap(mapped, size); }};
}

}  // namespace headrace
