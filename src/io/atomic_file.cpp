#include "io/atomic_file.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.hpp"

namespace headrace::io {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded, const fs::path& path) {
  const int error_number = errno;
  if (!succeeded) throw FileError("write", path, error_number);
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace

fs::path writable_target(const fs::path& path) {
  if (path.native().find('\0') != std::string::npos) fail("a path cannot hold a NUL character");
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) throw FileError("write", path, EISDIR);
    if (!S_ISREG(status.st_mode)) {
      throw FileError("replace the pipe or device", path, EPERM);
    }
    check(::access(path.c_str(), W_OK) == 0, path);
  } else {
    check(errno == ENOENT, path);  // So the links below do not form a loop.
  }
  fs::path target = path;
  while (fs::is_symlink(target)) target = folder_of(target) / fs::read_symlink(target);
  check(::access(folder_of(target).c_str(), W_OK | X_OK) == 0, path);
  return target;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)), target_(writable_target(path_)) {
  // Processes on other machines may share the folder and the number, so a name can be taken.
  static std::atomic<unsigned> counter{0};
  do {
    temporary_ = folder_of(target_) / fmt::format(".headrace-{}-{}.tmp", ::getpid(), counter++);
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor_ < 0 && errno == EEXIST);
  check(descriptor_ >= 0, path_);

  // A private file stays private. Some file systems have no permissions, so this may fail.
  struct stat replaced{};
  if (::stat(target_.c_str(), &replaced) == 0) ::fchmod(descriptor_, replaced.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR, path_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  // Without the flush, a power cut could leave the name on a file that is cut short.
  check(::fsync(descriptor_) == 0 || errno == EINVAL, path_);
  check(::close(std::exchange(descriptor_, -1)) == 0, path_);
  check(std::rename(temporary_.c_str(), target_.c_str()) == 0, path_);
  temporary_.clear();
}

}  // namespace headrace::io
