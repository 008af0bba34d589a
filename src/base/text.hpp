#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/input.hpp"

// Bytes to text. utfcpp validates and decodes UTF-8, and iconv converts other encodings to it.

namespace headrace {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// `text` without the UTF-8 byte order mark that may start it.
inline std::string_view without_byte_order_mark(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text;
}

/// `bytes` unchanged if they are valid UTF-8, else read as Windows-1252, which extends Latin-1.
std::string to_utf8(std::string_view bytes);

/// `input` converted to UTF-8 if it is UTF-16 text, else unchanged.
Input without_utf16(Input input);

/// The code points of `to_utf8(bytes)`.
std::u32string code_points(std::string_view bytes);

struct Character {
  char32_t code = 0;
  /// In bytes. 0 if the text does not start with valid UTF-8.
  std::size_t length = 0;
};
Character first_character(std::string_view text);

/// At most `size` bytes from the start of `text`, never ending within a UTF-8 character.
std::string_view truncated(std::string_view text, std::size_t size);

/// Changes ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);

/// `to_utf8(bytes)` with control codes spelled as in JSON, so that a terminal can show it safely.
std::string printable(std::string_view bytes);

/// The start of `text`, printable and in quotes.
std::string excerpt(std::string_view text);

/// How messages name a file: its whole path, printable and in quotes.
std::string quoted_path(const std::filesystem::path& path);

}  // namespace headrace
