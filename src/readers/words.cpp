#include "readers/words.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include <fast_float/fast_float.h>

#include "base/text.hpp"

namespace headrace::readers {
namespace {

/// The end of the plain number at `first`, or null. One too large is read as infinite.
const char* plain_number(const char* first, const char* last, double& value) {
  const auto result = fast_float::from_chars(first, last, value);
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

}  // namespace

std::size_t find_word(std::string_view text, std::string_view lower) {
  const auto found = std::search(text.begin(), text.end(), lower.begin(), lower.end(),
                                 [](char a, char b) { return to_lower(a) == b; });
  return found == text.end() ? npos : found - text.begin();
}

bool is_one_of(std::string_view word, std::string_view choices) {
  for (Words words(choices); !words.empty();) {
    if (is_word(word, words.next())) return true;
  }
  return false;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_comment(std::string_view line) {
  for (std::size_t i = line.find('#'); i != npos; i = line.find('#', i + 1)) {
    if (i == 0 || is_space(line[i - 1])) return line.substr(0, i);
  }
  return line;
}

std::optional<double> parse_number(std::string_view word) {
  if (word.find(".#") != npos) return std::numeric_limits<double>::quiet_NaN();  // 1.#IND
  if (word.ends_with(',')) word.remove_suffix(1);                                // 1.5, 2.5
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  constexpr std::string_view minus_sign = "−";
  std::string plain;
  for (; !word.empty(); word.remove_prefix(1)) {
    char c = to_lower(word.front());
    if (word.starts_with(minus_sign)) {
      c = '-';
      word.remove_prefix(minus_sign.size() - 1);
    }
    // Fortran leaves the letter out of an exponent of three digits: 0.1234-100.
    if ((c == '+' || c == '-') && word.size() == 4 && plain.find('.') != npos &&
        is_digit(plain.back())) {
      plain += 'e';
    }
    plain += c == ',' ? '.' : (c == 'd' ? 'e' : c);
  }
  double value = 0;
  const char* last = plain.data() + plain.size();
  if (plain_number(plain.data(), last, value) != last) return std::nullopt;
  return value;
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
  const auto value = parse_number(word);
  if (!value || !(std::abs(*value) < 0x1p63) || *value != std::floor(*value)) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

bool Words::take_number(double& value) {
  if (empty()) return false;
  const char* stop = plain_number(at_, end_, value);
  if (stop != nullptr && (stop == end_ || is_space(*stop))) [[likely]] {
    at_ = stop;
    return true;
  }
  return take_if(parse_number(peek()), value);
}

bool Words::take_integer(std::int64_t& value) {
  if (empty()) return false;
  const char* stop = at_;
  const char* limit = at_ + std::min<std::ptrdiff_t>(end_ - at_, 18);
  std::int64_t sum = 0;
  while (stop != limit && is_digit(*stop)) sum = 10 * sum + (*stop++ - '0');
  if (stop == end_ || is_space(*stop)) [[likely]] {
    at_ = stop;
    value = sum;
    return true;
  }
  return take_if(parse_integer(peek()), value);
}

bool Tokens::advance() {
  std::string_view text;
  while (input_.next_line(text)) {
    text = without_byte_order_mark(text);
    line_ = Words(comments_ ? without_comment(text) : text);
    if (!line_.empty()) return true;
  }
  line_ = {};
  return false;
}

std::uint64_t Tokens::count(std::string_view what) {
  const std::int64_t value = integer(what);
  if (value < 0) input_.fail("{} is {}, but cannot be negative", what, value);
  return value;
}

void Tokens::expected(std::string_view what) {
  if (!more()) input_.fail_cut_short(what);
  const std::string_view word = line_.next();
  input_.fail("expected {} but found {}{}", what, excerpt(word), input_.cut_short_hint());
}

}  // namespace headrace::readers
