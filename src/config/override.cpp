#include "config/override.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace headrace::config {
namespace {

bool is_in(char letter, std::string_view set) { return set.find(letter) != std::string_view::npos; }

bool is_name_letter(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' ||
         c == '-' || (c & 0x80) != 0;
}

/// Digits, with single underscores between them.
bool is_digit_run(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789_") == std::string_view::npos &&
         text.front() != '_' && text.back() != '_' && text.find("__") == std::string_view::npos;
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
}

bool is_whole(std::string_view text) {
  return text == "0" || (is_digit_run(text) && text[0] != '0');
}

bool is_real(std::string_view text) {
  if (text == "inf" || text == "nan") return true;
  const std::size_t e = text.find('e');
  if (e != std::string_view::npos && !is_digit_run(without_sign(text.substr(e + 1)))) return false;
  const std::string_view mantissa = text.substr(0, e);
  const std::size_t point = mantissa.find('.');
  if (point == std::string_view::npos) return is_whole(mantissa);
  const std::string_view before = mantissa.substr(0, point);
  const std::string_view after = mantissa.substr(point + 1);
  return after.empty() ? is_whole(before)
                       : is_digit_run(after) && (before.empty() || is_whole(before));
}

class Parser {
 public:
  Parser(std::string_view text, Place place) : rest_(text), place_(std::move(place)) {}

  Override whole_override() {
    using enum Action;
    Override result{.action = take('~')    ? remove
                              : !take('+') ? change
                              : take('+')  ? force
                                           : add,
                    .place = place_};
    result.key = name();
    if (result.key.empty() || is_in(result.key[0], "./")) {
      place_.fail("it must start with a key, as in training.max_steps=10");
    }
    if (take('@')) result.package = name();
    if (rest_.empty() && result.action == remove) return result;
    if (!take('=')) place_.fail("the key needs '=' and a value after it");

    if (take_call("range")) {
      result.values = range(elements(")", 1));
      result.is_sweep = true;
    } else if (take_call("choice")) {
      result.values = elements(")", 1);
      result.is_sweep = true;
    } else {
      result.values = elements("", 0);
      result.is_sweep = result.values.size() > 1;
      if (result.values.empty()) result.values.push_back(text_value("", place_));
    }
    skip_spaces();
    if (!rest_.empty()) unexpected();
    if (result.values.empty()) place_.fail("the sweep has no value");
    if (result.is_sweep && result.action == remove) place_.fail("a removal cannot be swept");
    return result;
  }

  /// A resolver's arguments. One that is left out, as in ${oc.env:NAME,}, is an empty string.
  std::vector<Value> arguments() {
    std::vector<Value> values;
    do {
      skip_spaces();
      const bool is_empty = rest_.empty() || rest_.starts_with(',');
      values.push_back(is_empty ? text_value("", place_) : element(0));
    } while (take(','));
    if (!rest_.empty()) unexpected();
    return values;
  }

 private:
  /// Parses values and consumes the bracket `close`. An empty `close` means the end of the text.
  std::vector<Value> elements(std::string_view close, int depth) {
    std::vector<Value> values;
    const auto closes = [&] { return close.empty() ? rest_.empty() : take(close[0]); };
    skip_spaces();
    if (closes()) return values;
    do {
      values.push_back(element(depth));
    } while (take(','));
    if (close == ")" && rest_.starts_with('=')) {
      place_.fail("named arguments are not supported; give them in order");
    }
    if (!closes()) unexpected();
    return values;
  }

  bool take(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_first(std::size_t count) {
    const std::string_view first = rest_.substr(0, count);
    rest_.remove_prefix(first.size());
    return first;
  }

  void skip_spaces() { take_first(rest_.find_first_not_of(" \t")); }

  bool take_call(const std::string& function) {
    skip_spaces();
    return rest_.starts_with(function + '(') && !take_first(function.size() + 1).empty();
  }

  [[noreturn]] void unexpected() const {
    if (rest_.empty()) place_.fail("it ends where a value or a closing bracket should come");
    place_.fail("{} is unexpected; put text with special characters in quotes, as in \"a='x > 0'\"",
                excerpt(rest_));
  }

  std::string name() {
    const auto is_allowed = [](char c) { return is_name_letter(c) || is_in(c, "./$"); };
    return std::string(take_first(std::ranges::find_if_not(rest_, is_allowed) - rest_.begin()));
  }

  Value element(int depth) {
    if (depth > max_depth) place_.fail("values are nested more than {} deep", max_depth);
    skip_spaces();
    Value value;
    if (take('[')) {
      value = {.kind = Kind::list, .place = place_, .items = elements("]", depth + 1)};
    } else if (take('{')) {
      value = mapping(depth + 1);
    } else if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      value = text_value(quoted(), place_);
    } else {
      value = unquoted(false);
    }
    skip_spaces();
    return value;
  }

  Value mapping(int depth) {
    Value value{Kind::mapping, place_};
    skip_spaces();
    if (take('}')) return value;
    do {
      skip_spaces();
      const Value key = unquoted(true);
      if (!take(':')) unexpected();
      if (key.kind == Kind::null) place_.fail("a key cannot be null");
      const std::string text = python_text(key);
      if (value.child(text) != nullptr) place_.fail("{} is given twice", excerpt(text));
      value.members.push_back({text, element(depth), place_, key.kind == Kind::integer});
    } while (take(','));
    if (!take('}')) unexpected();
    return value;
  }

  /// Backslashes are literal, except in a run that ends at the quote.
  std::string quoted() {
    const char quote = take_first(1)[0];
    std::string text;
    while (!rest_.empty()) {
      const std::size_t slashes = take_first(rest_.find_first_not_of('\\')).size();
      const bool at_quote = rest_.starts_with(quote);
      text.append(at_quote ? slashes / 2 : slashes, '\\');
      if (slashes % 2 == 0 && take(quote)) return text;
      text += take_first(1);
    }
    place_.fail("a quote is not closed");
  }

  Value unquoted(bool is_key) {
    std::string text;
    std::size_t length = 0;  // Without spaces at the end.
    while (!rest_.empty()) {
      const char next = rest_[0];
      if (!is_key && rest_.starts_with("${")) {
        text += take_first(interpolation_length(rest_, place_));
      } else if (next == '\\' && rest_.size() > 1 && is_in(rest_[1], "\\()[]{}:=, \t")) {
        text += take_first(2)[1];
      } else if (is_name_letter(next) || is_in(next, "/\\+.$%*@?| \t") ||
                 (next == ':' && !is_key)) {
        text += take_first(1);
      } else {
        break;
      }
      if (!is_in(next, " \t")) length = text.size();
    }
    text.resize(length);
    if (text.empty()) unexpected();
    if (rest_.starts_with('(')) {
      place_.fail(
          "the function {} is not supported here; a whole value may be range(...) or "
          "choice(...), and text with brackets needs quotes",
          excerpt(text));
    }
    return typed(text);
  }

  Value typed(const std::string& text) const {
    const std::string word = lower_case(text);
    if (word == "null") return {Kind::null, place_};
    if (word == "true" || word == "false") return {Kind::boolean, place_, word == "true" ? 1 : 0};
    if (is_whole(without_sign(word))) {
      const std::optional<std::int64_t> number = parse_integer(word);
      if (!number) place_.fail("{} is no 64-bit number; put it in quotes", excerpt(text));
      return {Kind::integer, place_, *number};
    }
    if (is_real(without_sign(word))) return {Kind::real, place_, 0, parse_real(word).value()};
    return text_value(text, place_);
  }

  std::vector<Value> range(const std::vector<Value>& given) const {
    std::vector<double> numbers;
    bool is_whole_range = true;
    for (const Value& each : given) {
      is_whole_range &= each.kind == Kind::integer;
      if (each.kind == Kind::integer) numbers.push_back(static_cast<double>(each.integer));
      if (each.kind == Kind::real) numbers.push_back(each.real);
    }
    const auto is_fit = [](double number) { return std::abs(number) < 0x1p53; };
    const bool is_usable = numbers.size() == given.size() && std::ranges::all_of(numbers, is_fit);
    if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
    if (numbers.size() == 2) numbers.push_back(1);
    if (!is_usable || numbers.size() != 3 || numbers[2] == 0) {
      place_.fail("write range(STOP) or range(START, STOP, STEP), with a step that is not 0");
    }
    const double start = numbers[0], stop = numbers[1], step = numbers[2];
    std::vector<Value> values;
    while (values.size() <= max_jobs) {
      double next = start + step * static_cast<double>(values.size());
      if (!is_whole_range) {  // So that three steps of 0.1 are 0.3.
        const double scale = std::max({std::abs(start), std::abs(stop), std::abs(step)});
        const int decimals = std::max(0, 13 - static_cast<int>(std::floor(std::log10(scale))));
        next = parse_real(fmt::format("{:.{}f}", next, decimals)).value() + 0.0;
      }
      if (step > 0 ? next >= stop : next <= stop) return values;
      values.push_back({is_whole_range ? Kind::integer : Kind::real, place_,
                        static_cast<std::int64_t>(next), next});
    }
    place_.fail("a sweep may have at most {} jobs", max_jobs);
  }

  std::string_view rest_;
  Place place_;
};

}  // namespace

Override parse_override(std::string_view text) {
  const Place place{std::make_shared<const std::string>("the override " + excerpt(text)), 0};
  Override parsed = Parser(text, place).whole_override();
  parsed.text = text;
  return parsed;
}

std::vector<Value> parse_elements(std::string_view text, const Place& place) {
  return Parser(text, place).arguments();
}

std::size_t interpolation_length(std::string_view text, const Place& place) {
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (quote != 0) {
      if (text[at] == quote) quote = 0;
    } else if (is_in(text[at], "'\"")) {
      quote = text[at];
    } else if (text[at] == '{') {
      ++depth;
    } else if (text[at] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  place.fail("{} is not closed; end it with '}}', or write \\${{ for the text itself",
             excerpt(text));
}

}  // namespace headrace::config
