#include "readers/outline.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

using Outline = std::vector<math::Vec2<double>>;

/// A comma separates fields only where nothing else does, for it may be a decimal point.
std::vector<std::string> fields_of(std::string_view text) {
  std::string line = to_utf8(without_comment(text));
  for (const std::string_view gap : {byte_order_mark, std::string_view("\u00A0")}) {
    for (std::size_t at = line.find(gap); at != npos; at = line.find(gap))
      line.replace(at, gap.size(), 1, ' ');
  }
  std::ranges::replace_if(
      line, [](char c) { return std::string_view(";\"()[]").find(c) != npos; }, ' ');
  // Fixed-width columns may leave no room before a minus sign.
  for (std::size_t at = line.find('-', 1); at != npos; at = line.find('-', at + 2)) {
    const std::size_t end = line.find_first_not_of("0123456789", at + 1);
    if (is_digit(line[at - 1]) && end != npos && line[end] == '.') line.insert(at, 1, ' ');
  }
  Words probe(line);
  probe.next();
  if (probe.empty() || line.find('.') != npos) std::ranges::replace(line, ',', ' ');
  std::vector<std::string> fields;
  for (Words words(line); !words.empty();) {
    if (const std::string_view word = words.next(); word.find_first_not_of(',') != npos)
      fields.emplace_back(word);
  }
  return fields;
}

class OutlineReader {
 public:
  explicit OutlineReader(Input& input) : input_(input) {}

  Outline read() && {
    for (std::string_view line; input_.next_line(line);) {
      const std::vector<std::string> fields = fields_of(line);
      if (fields.empty()) continue;
      if (is_text(fields)) {
        if (!points_.empty() && note_.empty())
          note_ = fmt::format("{}: {}", input_.place(), excerpt(line));
      } else {
        add(fields);
      }
      ++lines_;
    }
    return std::move(points_);
  }

 private:
  /// Anything may be a title or a note, unless it looks like a point that has been mistyped.
  bool is_text(const std::vector<std::string>& fields) const {
    const auto has_digit = [](const std::string& field) {
      return std::ranges::any_of(field, is_digit);
    };
    const auto is_decimal = [&](const std::string& field) {
      return has_digit(field) && field.find('.') != npos;
    };
    const auto is_number = [](const std::string& field) { return parse_number(field).has_value(); };
    if (std::ranges::all_of(fields, is_number))
      return points_.empty() && fields.size() == 1 && !is_decimal(fields[0]);
    if (fields.size() == 1)
      return lines_ == 0 || !is_decimal(fields[0]) || !is_digit(fields[0].back());
    const bool is_word = !has_digit(fields[1]) && fields[1].find_first_not_of('.') != npos;
    return is_word || !has_digit(fields[0]) || (lines_ == 0 && !is_decimal(fields[0])) ||
           fields.size() > 3;
  }

  void add(const std::vector<std::string>& fields) {
    if (!note_.empty())
      fail("{} is not a point, and more points follow; a file holds one outline", note_);
    // Old tables put dots where a station has no ordinate.
    if (fields.size() == 2 && fields[1].size() > 2 && fields[1].find_first_not_of('.') == npos)
      return;
    std::vector<double> numbers;
    for (const std::string& field : fields) {
      numbers.push_back(parse_number(field).value_or(NAN));
      if (!std::isfinite(numbers.back())) input_.fail("{} is not a finite number", excerpt(field));
    }
    // MSES puts the limits of its grid after the title.
    if (lines_ == 1 && points_.empty() && (numbers.size() == 4 || numbers.size() == 5)) return;
    if (points_.empty()) level_ = numbers.back();
    if (numbers.size() != 2 && (numbers.size() != 3 || numbers[2] != level_)) {
      input_.fail(
          "a point needs x and y, and perhaps a z that is the same for all; this line has {} "
          "number{}{}",
          numbers.size(), numbers.size() == 1 ? "" : "s", input_.cut_short_hint());
    }
    if (numbers[0] == 999 && numbers[1] == 999)
      input_.fail("999 999 starts another element; give each outline a file of its own");
    points_.push_back({numbers[0], numbers[1]});
  }

  Input& input_;
  Outline points_;
  /// Of those that are not blank.
  std::size_t lines_ = 0;
  double level_ = 0;
  /// The place and the text of the first line of words after a point.
  std::string note_;
};

/// Lednicer's first line counts the points of the upper and the lower surface, which both run from
/// the leading edge to the trailing edge.
bool starts_with_counts(const Outline& points) {
  const auto [upper, lower] = points[0];
  if (upper != std::floor(upper) || lower != std::floor(lower) || std::min(upper, lower) < 2)
    return false;
  if (upper + lower + 1 == static_cast<double>(points.size())) {
    const auto split = static_cast<std::size_t>(upper);
    const double chord = points[split].x - points[1].x;
    return std::hypot(points[split + 1].x - points[1].x, points[split + 1].y - points[1].y) <
           0.1 * chord;
  }
  const auto is_on_unit_chord = [](const auto& point) {
    return std::max(std::abs(point.x), std::abs(point.y)) < 1.1;
  };
  return std::min(upper, lower) >= 5 &&
         std::all_of(points.begin() + 1, points.end(), is_on_unit_chord);
}

}  // namespace

Outline read_outline(const std::filesystem::path& path) {
  Input input = without_utf16(Input(file_stream(path), quoted_path(path)));
  Outline points = OutlineReader(input).read();
  if (points.size() < 3)
    fail("{} has {} points, and an outline needs at least 3; write x and y on each line",
         input.source(), points.size());
  if (!starts_with_counts(points)) return points;
  const auto [upper, lower] = points[0];
  points.erase(points.begin());
  if (upper + lower != static_cast<double>(points.size())) {
    fail("{} announces {:g} and {:g} points, in Lednicer's format, but has {}; it may be cut short",
         input.source(), upper, lower, points.size());
  }
  const auto split = points.begin() + static_cast<std::ptrdiff_t>(upper);
  std::reverse(points.begin(), split);
  // The edges are then numbered as they are from Selig's format.
  if (split->x == split[-1].x && split->y == split[-1].y) points.erase(split);
  return points;
}

}  // namespace headrace::readers
