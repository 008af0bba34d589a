#include "base/text.hpp"

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <system_error>

#include <iconv.h>
#include <utf8.h>

namespace headrace {
namespace {

struct Encoding {
  const char* name;
  std::size_t unit_bytes;
};

/// Converts `bytes` to UTF-8, and leaves in them only a last character that is incomplete.
std::string convert(std::string_view& bytes, Encoding from) {
  std::string text(3 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it.
  char* out = text.data();
  std::size_t left = bytes.size(), room = text.size();
  iconv_t converter = ::iconv_open("UTF-8", from.name);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), fmt::format("iconv for {}", from.name));
  }
  while (left > 0 && ::iconv(converter, &in, &left, &out, &room) == SIZE_MAX && errno == EILSEQ) {
    // As in the WHATWG's decoders: the five bytes that Windows-1252 leaves undefined keep their
    // values, and a lone surrogate becomes U+FFFD.
    out = utf8::append(from.unit_bytes == 1 ? static_cast<unsigned char>(*in) : 0xFFFD, out);
    room = text.data() + text.size() - out;
    in += from.unit_bytes;
    left -= from.unit_bytes;
  }
  ::iconv_close(converter);
  bytes.remove_prefix(bytes.size() - left);
  text.resize(text.size() - room);
  return text;
}

class ConvertedStream final : public Stream {
 public:
  ConvertedStream(Input input, Encoding from) : input_(std::move(input)), from_(from) {}

  std::size_t read(std::span<char> out) override {
    if (given_ == text_.size()) {
      std::string_view bytes = input_.peek(65536);
      const std::size_t size = bytes.size();
      text_ = convert(bytes, from_);
      input_.take(size - bytes.size());
      given_ = 0;
    }
    const std::size_t count = text_.copy(out.data(), out.size(), given_);
    given_ += count;
    return count;
  }

 private:
  Input input_;
  Encoding from_;
  std::string text_;
  std::size_t given_ = 0;
};

}  // namespace

std::string to_utf8(std::string_view bytes) {
  // No detector can stand in for this test: on a short name, uchardet and ICU often guess wrong.
  const bool is_utf8 = utf8::is_valid(bytes.begin(), bytes.end());
  return is_utf8 ? std::string(bytes) : convert(bytes, {"WINDOWS-1252", 1});
}

Input without_utf16(Input input) {
  // The rule of YAML 1.2, section 5.2: a byte order mark, or the zero byte of an ASCII character.
  std::string_view head = input.peek(512);
  const bool is_big_endian = head.starts_with("\xFE\xFF") || head.starts_with('\0');
  if (!is_big_endian && !head.starts_with("\xFF\xFE") && head.find('\0') != 1) return input;
  const Encoding utf16{is_big_endian ? "UTF-16BE" : "UTF-16LE", 2};
  // A binary file may start like that too, but it soon has a small integer.
  const std::string start = convert(head, utf16);
  const auto is_binary = [](unsigned char byte) { return byte < '\t'; };
  if (start.empty() || std::ranges::any_of(start, is_binary)) return input;
  std::string source = input.source();
  return {std::make_unique<ConvertedStream>(std::move(input), utf16), std::move(source)};
}

std::u32string code_points(std::string_view bytes) { return utf8::utf8to32(to_utf8(bytes)); }

Character first_character(std::string_view text) {
  text = text.substr(0, 4);
  auto next = text.begin();
  if (utf8::find_invalid(next, text.end()) == next) return {};
  const char32_t code = utf8::next(next, text.end());
  return {code, static_cast<std::size_t>(next - text.begin())};
}

std::string_view truncated(std::string_view text, std::size_t size) {
  if (text.size() <= size) return text;
  const std::size_t valid = utf8::find_invalid(text.begin(), text.begin() + size) - text.begin();
  return text.substr(0, size - valid < 4 ? valid : size);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

std::string printable(std::string_view bytes) {
  std::string text;
  for (const std::uint32_t code : code_points(bytes)) {
    if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
      text += fmt::format("\\u{:04x}", code);
    } else {
      utf8::append(code, std::back_inserter(text));
    }
  }
  return text;
}

std::string excerpt(std::string_view text) {
  const std::string_view start = truncated(text, 60);
  return fmt::format("'{}{}'", printable(start), start.size() < text.size() ? "..." : "");
}

std::string quoted_path(const std::filesystem::path& path) {
  return fmt::format("'{}'", printable(path.native()));
}

}  // namespace headrace
