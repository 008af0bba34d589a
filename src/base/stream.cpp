#include "base/stream.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/progress.hpp"

namespace headrace {
namespace {

class FileStream final : public Stream {
 public:
  explicit FileStream(const std::filesystem::path& path) : file_(path) {}

  std::size_t read(std::span<char> out) override {
    constexpr std::size_t most_between_reports = std::size_t{4} << 20;
    const auto whole = static_cast<double>(std::max(size().value_or(0), done_ + 1));
    report_progress("reading", size() ? static_cast<double>(done_) / whole : 0);
    const std::size_t got = file_.read(out.first(std::min(out.size(), most_between_reports)));
    done_ += got;
    return got;
  }

  std::optional<std::uint64_t> size() const override { return file_.size(); }

 private:
  File file_;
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
  return std::make_unique<FileStream>(path);
}

std::unique_ptr<Stream> memory_stream(std::string_view bytes) {
  return std::make_unique<MemoryStream>(bytes);
}

}  // namespace headrace
