#include "expr/notation.hpp"

#include <bit>
#include <limits>
#include <numbers>

namespace headrace::expr {
namespace {

/// Excludes the spaces, dashes and signs that come with pasted text: "x≤1" is not a name.
bool is_non_ascii_letter(char32_t code) {
  if (code < U'À') return code == U'µ';
  const bool is_punctuation = code >= 0x2000 && code < 0x2070;
  const bool is_symbol = code >= 0x2190 && code < 0x3005;
  return !is_punctuation && !is_symbol && code != U'×' && code != U'÷' && code != 0xFEFF;
}

/// The length of the letter, digit or underscore that starts the text, or 0.
std::size_t letter_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    const bool is_letter = (lead >= 'a' && lead <= 'z') || (lead >= 'A' && lead <= 'Z');
    return is_letter || lead == '_' || (lead >= '0' && lead <= '9') ? 1 : 0;
  }
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  return is_non_ascii_letter(code) ? length : 0;
}

}  // namespace

std::optional<Expr> named_constant(std::string_view word) {
  if (word == "pi") return std::numbers::pi;
  if (word == "inf" || word == "oo") return std::numeric_limits<double>::infinity();
  if (word == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (word == "True" || word == "true") return Expr::truth(true);
  if (word == "False" || word == "false") return Expr::truth(false);
  return std::nullopt;
}

std::size_t word_length(std::string_view text) {
  if (text.empty() || (text[0] >= '0' && text[0] <= '9')) return 0;
  std::size_t length = 0;
  while (length < text.size()) {
    const std::size_t more = letter_length(text.substr(length));
    if (more == 0) break;
    length += more;
  }
  return length;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && word_length(name) == name.size() && !named_constant(name) &&
         name != "and" && name != "or" && name != "not";
}

std::string excerpt(std::string_view text) {
  std::size_t length = 80;
  if (text.size() <= length) return std::string(text);
  while (length > 0 && continues_character(text[length])) --length;
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace headrace::expr
