#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace headrace {

/// Bytes that are read once, in order.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Fills the start of `out`, and returns the number of bytes, which is 0 only at the end.
  virtual std::size_t read(std::span<char> out) = 0;
  /// The whole length, if it is known before reading.
  virtual std::optional<std::uint64_t> size() const { return std::nullopt; }
};

/// Reports progress as it is read. Throws FileError.
std::unique_ptr<Stream> file_stream(const std::filesystem::path& path);

/// Borrows `bytes`.
std::unique_ptr<Stream> memory_stream(std::string_view bytes);

}  // namespace headrace
