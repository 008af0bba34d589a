#include "base/stream.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.hpp"
#include "headrace/errors.hpp"

namespace headrace {
namespace {

class FileStream final : public Stream {
 public:
  explicit FileStream(const std::filesystem::path& path)
      : path_(path), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw FileError("read", path, errno);
    struct stat status{};
    if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  }
  ~FileStream() override { ::close(descriptor_); }
  FileStream(const FileStream&) = delete;
  FileStream& operator=(const FileStream&) = delete;

  std::size_t read(std::span<char> out) override {
    constexpr std::size_t most_between_reports = std::size_t{4} << 20;
    for (;;) {
      const auto whole = static_cast<double>(std::max(size_.value_or(0), done_ + 1));
      report_progress("reading", size_ ? static_cast<double>(done_) / whole : 0);
      const ssize_t got =
          ::read(descriptor_, out.data(), std::min(out.size(), most_between_reports));
      if (got >= 0) {
        done_ += got;
        return got;
      }
      if (errno != EINTR) throw FileError("read", path_, errno);
    }
  }

  std::optional<std::uint64_t> size() const override { return size_; }

 private:
  std::filesystem::path path_;
  int descriptor_;
  std::optional<std::uint64_t> size_;
  std::uint64_t done_ = 0;
};

class MemoryStream final : public Stream {
 public:
  explicit MemoryStream(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> out) override {
    const std::size_t count = bytes_.copy(out.data(), out.size(), done_);
    done_ += count;
    return count;
  }

  std::optional<std::uint64_t> size() const override { return bytes_.size(); }

 private:
  std::string_view bytes_;
  std::size_t done_ = 0;
};

}  // namespace

std::unique_ptr<Stream> file_stream(const std::filesystem::path& path) {
  if (path.native().find('\0') != std::string::npos) throw FileError("read", path, EINVAL);
  return std::make_unique<FileStream>(path);
}

std::unique_ptr<Stream> memory_stream(std::string_view bytes) {
  return std::make_unique<MemoryStream>(bytes);
}

}  // namespace headrace
