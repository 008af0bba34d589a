#include "graph/csv_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include <fast_float/fast_float.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/columns.hpp"
#include "base/encodings.hpp"
#include "base/fail.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "base/visit_dtype.hpp"

namespace headrace::graph {
namespace {

Input open_text(const std::filesystem::path& path) {
  const std::string name = fmt::format("'{}'", path.string());
  Input input(file_stream(path), name);
  if (input.peek(2) == "\x1F\x8B") input = Input(gunzipped(std::move(input)), name);
  input = without_utf16(std::move(input));
  if (input.peek(byte_order_mark.size()) == byte_order_mark) input.take(byte_order_mark.size());
  return input;
}

/// pandas quotes a missing value that is alone in its row.
std::string_view trimmed(std::string_view field) {
  const auto is_padding = [](char c) { return c == ' ' || c == '\t' || c == '"'; };
  while (!field.empty() && is_padding(field.front())) field.remove_prefix(1);
  while (!field.empty() && is_padding(field.back())) field.remove_suffix(1);
  return field;
}

bool is_blank(std::string_view line) { return line.find_first_not_of(" \t") == line.npos; }

std::size_t trailing_commas(std::string_view line) {
  return std::ranges::count(line.substr(line.find_last_not_of(", \t") + 1), ',');
}

/// The number of trailing commas that all rows have, as spreadsheets and simple loops write them.
/// Reading stops at the first row that has none.
std::size_t spare_commas(const std::filesystem::path& path) {
  Input input = open_text(path);
  std::optional<std::size_t> least;
  for (std::string_view line; least != 0 && input.next_line(line);) {
    if (!is_blank(line)) least = std::min(least.value_or(SIZE_MAX), trailing_commas(line));
  }
  return least.value_or(0);
}

/// The spellings of a missing value in pandas, which OGB reads with. "nan" is parsed as a number.
bool is_missing(std::string_view field) {
  return is_one_of(field, {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"});
}

template <class T>
Array array_of(std::vector<T> values, Array::Extents shape) {
  if (values.empty()) return {dtype_of<T>(), std::move(shape)};
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  return {dtype_of<T>(), std::move(shape), std::shared_ptr<void>(owner, owner->data())};
}

class TableBuilder {
 public:
  TableBuilder(std::string name, Fields fields) : name_(std::move(name)), fields_(fields) {}

  std::int64_t rows() const { return rows_; }

  void add_row(std::string_view line) {
    ++rows_;
    std::int64_t width = 0;
    const char* end = line.data() + line.size();
    for (const char* at = line.data();;) {
      const char* stop = std::find(at, end, ',');
      add_field({at, stop});
      ++width;
      if (stop == end) break;
      at = stop + 1;
    }
    if (rows_ == 1) width_ = width;
    if (width != width_) {
      fail("{}, row {}: its count of values is {}, and that of row 1 is {}; all rows need as many",
           name_, rows_, width, width_);
    }
  }

  Array finish() && {
    return reals_.empty() ? array_of(std::move(integers_), {rows_, width_})
                          : array_of(std::move(reals_), {rows_, width_});
  }

 private:
  void add_field(std::string_view field) {
    const std::string_view value_text = trimmed(field);
    if (value_text.size() < field.size() && std::ranges::count(field, '"') % 2 == 1) {
      fail("{}, row {}: a quoted value holds a comma, or lacks a quote; write numbers as 1234.5",
           name_, rows_);
    }
    field = value_text;
    if (field.size() > 1 && field[0] == '+' && field[1] != '-') field.remove_prefix(1);
    const char* begin = field.data();
    const char* end = begin + field.size();
    if (std::int64_t whole = 0; reals_.empty()) {
      const auto result = std::from_chars(begin, end, whole);
      if (result.ec == std::errc() && result.ptr == end) return integers_.push_back(whole);
    }
    double value = std::numeric_limits<double>::quiet_NaN();
    if (fields_ != Fields::numbers_or_missing || !is_missing(field)) {
      const auto result = fast_float::from_chars(begin, end, value);
      if (result.ec != std::errc() || result.ptr != end) refuse(field);
    }
    if (fields_ == Fields::integers) {
      if (value != std::floor(value) || std::abs(value) > 0x1p53) refuse(field);
      return integers_.push_back(static_cast<std::int64_t>(value));
    }
    if (std::isfinite(value) && std::isinf(static_cast<float>(value))) {
      fail("{}, row {}: {} is too large for float32; scale the values", name_, rows_, value);
    }
    if (reals_.empty()) {
      reals_.assign(integers_.begin(), integers_.end());
      integers_ = std::vector<std::int64_t>();
    }
    reals_.push_back(static_cast<float>(value));
  }

  [[noreturn]] void refuse(std::string_view field) const {
    const auto has = [&](std::string_view any) { return field.find_first_of(any) != field.npos; };
    const char* fix = "";
    if (rows_ == 1) fix = "; the file must have no header";
    if (field.empty()) fix = "; only a label may be missing, so fill or remove that cell";
    if (has(";|\t ") && field.find_first_not_of(";|\t +-.eE0123456789") == field.npos) {
      fix = "; put commas between values, and nothing else";
    }
    if (has({"\0", 1})) fix = "; save the file as UTF-8";
    fail("{}, row {}: {:?} is not {}{}", name_, rows_, field.substr(0, 40),
         fields_ == Fields::integers ? "an integer" : "a number", fix);
  }

  std::string name_;
  Fields fields_;
  std::int64_t rows_ = 0, width_ = 0;
  /// Values go to `integers_` until one is not an integer, and then all move to `reals_`.
  std::vector<std::int64_t> integers_;
  std::vector<float> reals_;
};

/// Writes `text` as a gzip member. A file may hold any number of members.
void write_member(std::string_view text, io::AtomicFile& file) {
  z_stream state{};
  constexpr int gzip_wrapper = 16;
  std::string packed(compressBound(text.size()) + 32, '\0');
  if (deflateInit2(&state, 1, Z_DEFLATED, MAX_WBITS + gzip_wrapper, 8, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  state.next_in = reinterpret_cast<const Bytef*>(text.data());
  state.avail_in = static_cast<uInt>(text.size());
  state.next_out = reinterpret_cast<Bytef*>(packed.data());
  state.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&state, Z_FINISH);
  deflateEnd(&state);
  if (status != Z_STREAM_END) fail<std::runtime_error>("zlib failed with status {}", status);
  file.write({packed.data(), state.total_out});
}

template <class T>
void append_field(std::string& text, T value) {
  if constexpr (std::is_integral_v<T>) {
    const fmt::format_int digits(static_cast<std::int64_t>(value));
    text.append(digits.data(), digits.size());
  } else {
    // A whole number gets a decimal point, so that it is read back as a float.
    text += value == std::floor(value) ? fmt::format("{:.1f}", value) : fmt::to_string(value);
  }
}

}  // namespace

Array read_table(const std::filesystem::path& path, Fields fields, std::int64_t expected_rows) {
  const std::size_t spare = spare_commas(path);
  if (spare > 0 && fields == Fields::numbers_or_missing) {
    fail(
        "'{}': every row ends in a comma, which may be a stray one or a task with no labels; "
        "remove the trailing commas, or write nan after them",
        path.string());
  }
  Input input = open_text(path);
  TableBuilder table(input.source(), fields);
  std::int64_t blanks = 0;
  for (std::string_view line; input.next_line(line);) {
    if (is_blank(line)) {
      ++blanks;
      continue;
    }
    for (std::size_t i = 0; i < spare; ++i) line = line.substr(0, line.rfind(','));
    if (fields != Fields::numbers_or_missing || line.find(',') != line.npos) blanks = 0;
    for (; blanks > 0; --blanks) table.add_row("");
    table.add_row(line);
  }
  for (; blanks > 0 && table.rows() < expected_rows; --blanks) table.add_row("");
  return std::move(table).finish();
}

bool have_same_text(const std::filesystem::path& first, const std::filesystem::path& second) {
  Input one = open_text(first), other = open_text(second);
  for (std::string_view line, other_line; one.next_line(line);) {
    if (!other.next_line(other_line) || line != other_line) return false;
  }
  return other.peek(1).empty();
}

void write_table(const Array& table, std::int64_t step, io::AtomicFile& file) {
  const std::size_t width = row_size(table);
  const std::int64_t rows = table.shape()[0];
  std::string text;
  visit_dtype(table.dtype(), [&]<class T>(T) {
    const std::span values = table.values<T>();
    for (std::int64_t row = 0; row < rows; row += step) {
      for (std::size_t i = 0; i < width; ++i) {
        append_field(text, values[row * width + i]);
        text += i + 1 < width ? ',' : '\n';
      }
      if (text.size() < std::size_t{1} << 20) continue;
      report_progress("writing", static_cast<double>(row) / static_cast<double>(rows));
      write_member(text, file);
      text.clear();
    }
  });
  write_member(text, file);
}

}  // namespace headrace::graph
