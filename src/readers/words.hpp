#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/input.hpp"

namespace headrace::readers {

inline constexpr std::size_t npos = std::string_view::npos;

/// Control codes count as spaces, which passes over padding and the Ctrl-Z of DOS.
inline bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

/// Whether `word` is `lower` in any letter case.
inline bool is_word(std::string_view word, std::string_view lower) {
  if (word.size() != lower.size()) return false;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    if (to_lower(word[i]) != lower[i]) return false;
  }
  return true;
}

inline bool starts_with_word(std::string_view text, std::string_view lower) {
  return is_word(text.substr(0, lower.size()), lower);
}

/// Whether `word` is, in any letter case, one of the lower-case words of `choices`.
bool is_one_of(std::string_view word, std::string_view choices);

/// Where `lower` first occurs in any letter case, or npos.
std::size_t find_word(std::string_view text, std::string_view lower);
std::string_view trimmed(std::string_view text);

/// A whole word as a number, whatever the locale: 1.5, +1,5, 0.15D+01, nan and 1.#INF all are.
std::optional<double> parse_number(std::string_view word);
/// A whole word as an integer. 3.0 is one.
std::optional<std::int64_t> parse_integer(std::string_view word);

/// The words of a stretch of text.
class Words {
 public:
  Words() = default;
  explicit Words(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  bool empty() {
    skip_spaces();
    return at_ == end_;
  }

  /// Empty at the end.
  std::string_view next() {
    skip_spaces();
    const char* start = at_;
    while (at_ != end_ && !is_space(*at_)) ++at_;
    return {start, at_};
  }

  std::string_view peek() const { return Words(*this).next(); }
  std::string_view rest() {
    skip_spaces();
    return {at_, end_};
  }

  /// These take the next word only if it parses as their type.
  bool take_number(double& value);
  bool take_integer(std::int64_t& value);

 private:
  template <class T>
  bool take_if(const std::optional<T>& parsed, T& value) {
    if (!parsed) return false;
    value = *parsed;
    next();
    return true;
  }

  void skip_spaces() {
    while (at_ != end_ && is_space(*at_)) ++at_;
  }

  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

/// The words of an Input, across its lines. `what` names the thing expected, for messages.
class Tokens {
 public:
  /// `comments` drops each line's text from a '#' that starts a word.
  explicit Tokens(Input& input, bool comments = false) : input_(input), comments_(comments) {}

  /// What is left of the current line.
  Words& line() { return line_; }
  /// Moves on until the current line has a word left. False at the end of the file.
  bool more() { return !line_.empty() || advance(); }
  void skip_line() { line_ = {}; }

  /// Empty at the end of the file.
  std::string_view next() { return more() ? line_.next() : std::string_view(); }

  double number(std::string_view what) {
    double value = 0;
    if (!more() || !line_.take_number(value)) expected(what);
    return value;
  }

  std::int64_t integer(std::string_view what) {
    std::int64_t value = 0;
    if (!more() || !line_.take_integer(value)) expected(what);
    return value;
  }

  std::uint64_t count(std::string_view what);
  [[noreturn]] void expected(std::string_view what);

 private:
  bool advance();

  Input& input_;
  bool comments_;
  Words line_;
};

/// `line` up to a '#' that starts a word.
std::string_view without_comment(std::string_view line);

}  // namespace headrace::readers
