#include <algorithm>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "readers/formats.hpp"
#include "readers/vtk_cells.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

using vtk::Section;

class LegacyVtk {
 public:
  LegacyVtk(Input& input, Builder& builder) : input_(input), builder_(builder), tokens_(input) {}

  void read() {
    read_header();
    while (tokens_.more()) {
      if (field_arrays_ > 0 && skip_field_array()) continue;
      const std::string keyword(tokens_.next());
      if (is_one_of(keyword, "point_data cell_data")) break;  // The shape is complete.
      read_section(keyword);
    }
    if (grid_.offsets.size() > 0) input_.fail_cut_short("CELL_TYPES");
    if (!binary_) builder_.suspect_if_unended();
  }

 private:
  void read_header() {
    tokens_.more();
    // The title may be blank or say anything, so the line before DATASET gives the encoding.
    bool has_encoding = false;
    for (int line = 0;; ++line) {
      tokens_.skip_line();
      if (line == 4 || !tokens_.more()) tokens_.expected("ASCII or BINARY, then DATASET");
      const std::string_view word = tokens_.next();
      if (has_encoding && is_word(word, "dataset")) break;
      has_encoding = is_one_of(word, "ascii binary");
      binary_ = is_word(word, "binary");
    }
    if (!tokens_.more()) tokens_.expected("the kind of dataset");
    const std::string_view kind = tokens_.next();
    if (!is_one_of(kind, "polydata unstructured_grid")) vtk::refuse_dataset(input_, kind);
  }

  void read_section(const std::string& keyword) {
    const bool free_text = std::exchange(in_free_text_, false);
    if (free_text && !is_one_of(keyword, "field metadata") &&
        !parse_integer(tokens_.line().peek())) {
      skip_free_text();
      return;
    }
    if (is_word(keyword, "points")) {
      const std::uint64_t count = tokens_.count("the number of points");
      builder_.expect(count, 0);
      points_ = vtk::add_points(builder_, read_array(3 * count, read_type(), "a coordinate"));
    } else if (is_one_of(keyword, "polygons triangle_strips")) {
      const Section section = is_word(keyword, "polygons") ? Section::polys : Section::strips;
      vtk::add_cells(input_, builder_, points_, section, read_cells());
    } else if (is_one_of(keyword, "vertices lines")) {
      const Section section = is_word(keyword, "lines") ? Section::lines : Section::verts;
      vtk::skip_cells(builder_, section, read_cells().count());
    } else if (is_word(keyword, "cells")) {
      grid_ = read_cells();
    } else if (is_word(keyword, "cell_types")) {
      grid_.types = read_array(tokens_.count("the number of cells"), Scalar::i32, "a cell's type");
      vtk::add_cells(input_, builder_, points_, Section::cells, std::exchange(grid_, {}));
    } else if (is_word(keyword, "field")) {
      tokens_.next();
      field_arrays_ = tokens_.count("the number of arrays");
    } else if (free_text || is_word(keyword, "metadata")) {
      skip_free_text();
    } else if (keyword.starts_with('#') || is_word(keyword, "null_array")) {
      tokens_.skip_line();
    } else {
      input_.fail("expected a section, such as POINTS or POLYGONS, but found {}{}",
                  excerpt(keyword), input_.cut_short_hint());
    }
  }

  /// Metadata and strings run on until the next section or array.
  void skip_free_text() {
    tokens_.skip_line();
    in_free_text_ = true;
  }

  Scalar read_type() {
    const auto type = tokens_.more() ? scalar_named(tokens_.line().peek()) : std::nullopt;
    if (!type) tokens_.expected("a type, such as float");
    tokens_.next();
    return *type;
  }

  std::string_view take_binary(std::uint64_t count, std::size_t size, std::string_view what) {
    tokens_.skip_line();
    input_.stop_counting_lines();
    if (count > input_.remaining().value_or(std::uint64_t{1} << 60) / size) {
      input_.fail_cut_short(what);
    }
    const std::string_view bytes = input_.take(count * size);
    if (bytes.size() < count * size) input_.fail_cut_short(what);
    return bytes;
  }

  Numbers read_array(std::uint64_t count, Scalar type, std::string_view what) {
    if (binary_) {
      return {std::string(take_binary(count, size_of(type), what)), type, std::endian::big};
    }
    Numbers numbers;
    for (; count > 0; --count) numbers.append_double(tokens_.number(what));
    return numbers;
  }

  Numbers read_named_array(std::string_view name, std::uint64_t count) {
    if (!tokens_.more() || !is_word(tokens_.line().peek(), name)) tokens_.expected(name);
    tokens_.next();
    return read_array(count, read_type(), "a cell's index");
  }

  vtk::Cells read_cells() {
    const std::uint64_t count = tokens_.count("the number of cells");
    const std::uint64_t size = tokens_.count("the size of the cells");
    builder_.expect(0, count);
    // Version 5 has offsets, but some programs state one version and write the other.
    if (binary_) tokens_.skip_line();
    const bool has_offsets = binary_ ? is_word(input_.peek(7), "offsets")
                                     : tokens_.more() && is_word(tokens_.line().peek(), "offsets");
    vtk::Cells cells;
    if (has_offsets) {
      cells.offsets = read_named_array("offsets", count);
      cells.has_leading_zero = count > 0 && cells.offsets[0] == 0;
      cells.connectivity = read_named_array("connectivity", size);
      return cells;
    }
    const Numbers packed = read_array(size, Scalar::i32, "a cell's index");
    for (std::size_t at = 0; at < size;) {
      const std::int64_t nodes = whole(packed[at++]);
      if (nodes < 0 || std::cmp_greater(nodes, size - at)) {
        input_.fail("a cell of {} nodes does not fit the section's size of {}", nodes, size);
      }
      for (std::int64_t i = 0; i < nodes; ++i) cells.connectivity.append_double(packed[at++]);
      cells.offsets.append_double(static_cast<double>(cells.connectivity.size()));
    }
    return cells;
  }

  /// False unless the line is "name components tuples type".
  bool skip_field_array() {
    Words words = tokens_.line();
    words.next();
    std::int64_t components = 0;
    std::int64_t tuples = 0;
    if (!words.take_integer(components) || !words.take_integer(tuples) || words.empty()) {
      return false;
    }
    if (std::min(components, tuples) < 0 || std::max(components, tuples) > 0x7FFFFFFF) {
      input_.fail("a field array cannot have {} by {} values", components, tuples);
    }
    const std::uint64_t count = components * tuples;
    const std::string_view type = words.next();
    tokens_.line() = words;
    --field_arrays_;
    in_free_text_ = false;
    if (const auto scalar = scalar_named(type)) {
      read_array(count, *scalar, "a field's value");
    } else if (is_word(type, "bit")) {
      read_array(binary_ ? (count + 7) / 8 : count, Scalar::u8, "a field's value");
    } else if (binary_ && is_one_of(type, "string utf8_string")) {
      for (std::uint64_t i = 0; i < count; ++i) skip_binary_string();
    } else {
      skip_free_text();
    }
    return true;
  }

  /// The top two bits of a string's first byte say how many bytes its length takes.
  void skip_binary_string() {
    const auto first = static_cast<unsigned char>(take_binary(1, 1, "a string")[0]);
    std::uint64_t length = first & 0x3F;
    for (const char byte : take_binary((8U >> (first >> 6)) - 1, 1, "a string")) {
      length = length << 8 | static_cast<unsigned char>(byte);
    }
    take_binary(length, 1, "a string");
  }

  Input& input_;
  Builder& builder_;
  Tokens tokens_;
  bool binary_ = false;
  bool in_free_text_ = false;
  std::uint64_t field_arrays_ = 0;
  vtk::PointRange points_;
  vtk::Cells grid_;
};

}  // namespace

void read_legacy_vtk(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  LegacyVtk(input, builder).read();
}

}  // namespace headrace::readers
