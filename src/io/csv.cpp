#include <charconv>
#include <iomanip>
#include <sstream>

#include "base/visit_dtype.hpp"
#include "io/table.hpp"

namespace headrace::io {
namespace {

/// As in "-2.2250738585072014e-308".
constexpr std::size_t longest_number = 24;

/// A spreadsheet would run a cell that starts like a formula; after an apostrophe it is text.
std::string without_formula(const std::string& name) {
  const std::size_t start = name.find_first_not_of(' ');
  const bool formula = start != std::string::npos && name.find_first_of("=+-@\t\r\n") == start;
  return formula ? '\'' + name : name;
}

/// RFC 4180, and also for the semicolons and tabs at which some spreadsheets split.
std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

/// The fewest digits that read back as the same number, whatever the locale.
char* put_number(const Scalar& scalar, std::size_t row, char* out) {
  return visit_dtype(scalar.array.dtype(), [&]<class T>(T) {
    return std::to_chars(out, out + longest_number, +scalar.at<T>(row)).ptr;
  });
}

}  // namespace

void write_csv(const Batch& columns, AtomicFile& file) {
  const std::size_t rows = row_count(columns);
  std::vector<Scalar> scalars = scalars_of(columns);
  std::string header;
  for (Scalar& scalar : scalars) {
    scalar.name = without_formula(scalar.name);
    header += quoted_if_needed(scalar.name) + ',';
  }
  require_distinct_names(scalars);
  header.back() = '\n';
  file.write(header);

  const auto encode_rows = [&](std::size_t begin, std::size_t end, char* out) {
    for (std::size_t row = begin; row < end; ++row) {
      for (const Scalar& scalar : scalars) {
        out = put_number(scalar, row, out);
        *out++ = ',';
      }
      out[-1] = '\n';
    }
    return out;
  };
  Writer(file, rows).encode(rows, scalars.size() * (longest_number + 1), encode_rows);
}

}  // namespace headrace::io
