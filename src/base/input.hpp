#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "base/stream.hpp"

namespace headrace {

/// A buffered reader of a stream, by lines or by bytes, that tracks its position for messages.
/// A view that it returns lasts until the next call that reads.
class Input {
 public:
  static constexpr std::size_t most_line_bytes = std::size_t{256} << 20;

  Input(std::unique_ptr<Stream> stream, std::string source);
  /// Reads `bytes` in place, so its views last as long as they do.
  Input(std::string_view bytes, std::string source);

  /// How messages name the file.
  const std::string& source() const { return source_; }
  std::uint64_t offset() const { return window_offset_ + begin_; }
  /// The bytes left, if that is known.
  std::optional<std::uint64_t> remaining() const;

  /// The next `count` bytes, or all that are left. The buffer grows only as data arrives.
  std::string_view peek(std::size_t count) {
    if (end_ - begin_ < count) fill(count);
    return {window_ + begin_, std::min(count, end_ - begin_)};
  }

  /// As `peek`, and consumes the bytes.
  std::string_view take(std::size_t count) {
    const std::string_view bytes = peek(count);
    begin_ += bytes.size();
    by_lines_ = false;
    return bytes;
  }

  std::string_view take_all() { return take(std::string_view::npos); }

  /// Gives the next line without its LF, CRLF or CR. False at the end.
  bool next_line(std::string_view& line);
  /// Whether the last line given ran into the end of the file.
  bool line_is_unended() const { return line_is_unended_; }

  std::uint64_t line_number() const { return line_number_; }

  /// Makes messages name `where`, for a parser that works on bytes that it consumed earlier.
  void point_at(std::string where) { where_ = std::move(where); }
  /// Makes messages give byte offsets from now on, since binary data spoils the line count.
  void stop_counting_lines() { counts_lines_ = false; }

  /// The file and the line or byte that was last read.
  std::string place() const;

  /// Throws InvalidInput with a message that starts with `place()`.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    throw_here(fmt::format(message, std::forward<Args>(args)...));
  }

  [[noreturn]] void fail_cut_short(std::string_view expected) const;
  /// Words to end a message with, if the last line ran into the end of the file.
  std::string_view cut_short_hint() const {
    return line_is_unended_ ? "; the file seems cut short" : "";
  }

 private:
  void fill(std::size_t count);
  std::size_t find(char byte) const;
  [[noreturn]] void throw_here(const std::string& message) const;

  std::unique_ptr<Stream> stream_;
  std::string source_;
  std::string where_;
  Buffer<char> buffer_;
  const char* window_;
  std::uint64_t window_offset_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
  /// The offsets of the next LF and CR, or `end_`. An offset is stale unless it exceeds `begin_`.
  std::size_t next_lf_ = 0;
  std::size_t next_cr_ = 0;
  std::uint64_t line_number_ = 0;
  bool by_lines_ = false;
  bool counts_lines_ = true;
  bool line_is_unended_ = false;
};

}  // namespace headrace
