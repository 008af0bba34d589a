#include "expr/notation.hpp"

#include <limits>
#include <numbers>

#include "base/text.hpp"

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
  const auto [code, length] = first_character(text);
  const bool is_letter = (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
  const bool is_digit = code >= '0' && code <= '9';
  return is_letter || is_digit || code == '_' || is_non_ascii_letter(code) ? length : 0;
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
  const std::string_view start = truncated(text, 80);
  return std::string(start) + (start.size() < text.size() ? "..." : "");
}

}  // namespace headrace::expr
