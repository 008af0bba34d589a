#include "io/atomic_file.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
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

constexpr std::string_view hidden_prefix = ".headrace-", hidden_suffix = ".tmp";

/// Creates a file and locks it, to show that its writer is alive. Returns -1 if the name is taken.
int create_locked(const fs::path& hidden, const fs::path& path) {
  const int descriptor = ::open(hidden.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  check(descriptor >= 0 || errno == EEXIST, path);
  if (descriptor < 0) return -1;
  // Without locks this call fails, but then remove_abandoned_files cannot lock and removes nothing.
  ::flock(descriptor, LOCK_EX);
  if (::access(hidden.c_str(), F_OK) == 0) return descriptor;
  ::close(descriptor);  // remove_abandoned_files removed the file before it was locked.
  return -1;
}

}  // namespace

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw FileError("make the folder", folder, error.value());
}

void remove_abandoned_files(const fs::path& folder) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(hidden_prefix) || !name.ends_with(hidden_suffix)) continue;
    const int descriptor = ::open(entry.path().c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0) ::unlink(entry.path().c_str());
    ::close(descriptor);
  }
}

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
    check(errno == ENOENT, path);  // This rules out a loop of symbolic links below.
  }
  fs::path target = path;
  while (fs::is_symlink(target)) target = folder_of(target) / fs::read_symlink(target);
  check(::access(folder_of(target).c_str(), W_OK | X_OK) == 0, path);
  return target;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)), target_(writable_target(path_)) {
  // A process on another machine may have the same folder and process id, so a name can be taken.
  static std::atomic<unsigned> counter{0};
  while (descriptor_ < 0) {
    temporary_ = folder_of(target_) /
                 fmt::format("{}{}-{}{}", hidden_prefix, ::getpid(), counter++, hidden_suffix);
    descriptor_ = create_locked(temporary_, path_);
  }

  // A private file stays private. Some file systems have no permissions, so this may fail.
  struct stat replaced{};
  if (::stat(target_.c_str(), &replaced) == 0) ::fchmod(descriptor_, replaced.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  ::close(descriptor_);
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR, path_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::seek(std::uint64_t offset) {
  check(::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) >= 0, path_);
}

void AtomicFile::start_flush() const {
  ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

/// Without fsync before the rename, a power cut could leave a truncated file under the final name.
void AtomicFile::flush_to_disk() const {
  check(::fsync(descriptor_) == 0 || errno == EINVAL, path_);
}

void AtomicFile::commit() {
  flush_to_disk();
  check(std::rename(temporary_.c_str(), target_.c_str()) == 0, path_);
  temporary_.clear();
}

void AtomicFile::commit_if_absent() {
  flush_to_disk();
  // A link never replaces a file, on NFS too. Some file systems have no links.
  const bool is_settled = ::link(temporary_.c_str(), target_.c_str()) == 0 || errno == EEXIST;
  if (!is_settled && ::access(target_.c_str(), F_OK) != 0) commit();
}

}  // namespace headrace::io
