#include "base/text.hpp"

#include <array>

#include <fmt/format.h>

namespace headrace {
namespace {

bool continues(char byte) { return (byte & 0xC0) == 0x80; }

bool is_utf8(std::string_view text) {
  constexpr std::array<char32_t, 4> least{0, 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    if (lead < 0x80) continue;
    if (lead < 0xC0 || lead > 0xF4) return false;
    const int more = lead >= 0xF0 ? 3 : (lead >= 0xE0 ? 2 : 1);
    char32_t code = lead & (0x3FU >> more);
    for (int k = 0; k < more; ++k, ++i) {
      if (i == text.size() || !continues(text[i])) return false;
      code = code << 6 | (text[i] & 0x3F);
    }
    if (code < least[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
  }
  return true;
}

/// Spells C0 and C1 controls as \u escapes, and puts a backslash before each of `special`.
std::string escaped(std::string_view bytes, std::string_view special) {
  const std::string text = to_utf8(bytes);
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte < 0x20 || byte == 0x7F) {
      out += fmt::format("\\u{:04x}", byte);
    } else if (byte == 0xC2 && static_cast<unsigned char>(text[i + 1]) < 0xA0) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[++i]));
    } else {
      if (special.find(text[i]) != std::string_view::npos) out += '\\';
      out += text[i];
    }
  }
  return out;
}

}  // namespace

void append_utf8(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
  const int more = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
  text += static_cast<char>(lead[more] | code >> 6 * more);
  for (int k = more - 1; k >= 0; --k) text += static_cast<char>(0x80 | (code >> 6 * k & 0x3F));
}

std::string to_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  constexpr std::u16string_view from_0x80 = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  static_assert(from_0x80.size() == 32);
  std::string out;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    append_utf8(out, byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte);
  }
  return out;
}

std::string json_string(std::string_view text) { return '"' + escaped(text, "\"\\") + '"'; }

std::string printable(std::string_view text) { return escaped(text, ""); }

std::string excerpt(std::string_view text) {
  std::size_t size = 60;
  if (text.size() <= size) return '\'' + printable(text) + '\'';
  while (size > 56 && continues(text[size])) --size;
  return '\'' + printable(text.substr(0, size)) + "...'";
}

}  // namespace headrace
