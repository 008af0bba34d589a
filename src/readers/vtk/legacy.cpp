// VTK's legacy form.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "readers/references.hpp"
#include "readers/scalar.hpp"
#include "readers/vtk/dataset.hpp"
#include "readers/vtk/encoded_bytes.hpp"

namespace headrace::readers::vtk {
namespace {

using cells::Section;
using cells::Values;

/// In the order of cells::Section.
constexpr std::array<std::string_view, 5> section_keywords{"vertices", "lines", "polygons",
                                                           "triangle_strips", "cells"};
constexpr std::string_view attribute_keywords =
    "scalars color_scalars lookup_table vectors normals texture_coordinates tensors tensors6 "
    "global_ids pedigree_ids edge_flags";

class LegacyVtk {
 public:
  LegacyVtk(const DocumentPtr& document, const ReadOptions& options)
      : document_(document),
        options_(options),
        input_(document->bytes, document->source),
        tokens_(input_),
        mesh_{.source = document->source} {}

  cells::CellMesh read() && {
    read_header();
    while (tokens_.more()) {
      if (field_arrays_ > 0 && read_field_array()) continue;
      const std::string_view keyword = tokens_.next();
      if (options_.is_shape_only && is_one_of(keyword, "point_data cell_data")) break;
      read_section(keyword);
    }
    if (grid_.size() > 0) input_.fail_cut_short("CELL_TYPES");
    if (field_arrays_ > 0 && !options_.is_shape_only)
      input_.fail_cut_short("the last array of a FIELD");
    if (!binary_ && input_.line_is_unended() && options_.on_doubt)
      options_.on_doubt("the last line has no line end", true);
    number_cells();
    return std::move(mesh_);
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
    if (!is_one_of(kind, "polydata unstructured_grid")) refuse_dataset(input_.place(), kind);
  }

  void read_section(std::string_view keyword) {
    const bool is_attribute =
        association_ != Association::whole && is_one_of(keyword, attribute_keywords);
    const bool free_text = std::exchange(in_free_text_, false);
    const bool has_name = (is_attribute || is_word(keyword, "field")) && !tokens_.line().empty();
    if (free_text && !has_name && !is_word(keyword, "metadata") &&
        !parse_integer(tokens_.line().peek())) {
      mesh_.has_unread |= is_word(keyword, "component_names");
      skip_free_text();
      return;
    }
    if (is_word(keyword, "points")) {
      const std::uint64_t count = read_count("the number of points");
      const Scalar type = read_type();
      mesh_.points = read_array(3 * count, options_.is_shape_only && !binary_ ? Scalar::f64 : type,
                                "a coordinate");
    } else if (const auto* found = std::ranges::find(section_keywords, lower_case(keyword));
               found != section_keywords.end()) {
      const auto section = static_cast<Section>(found - section_keywords.begin());
      (section == Section::cells ? grid_ : mesh_.blocks.emplace_back()) = read_cells(section);
    } else if (is_word(keyword, "cell_types")) {
      read_types();
    } else if (is_one_of(keyword, "point_data cell_data")) {
      begin_data(is_word(keyword, "cell_data") ? Association::cell : Association::point);
    } else if (is_attribute) {
      read_attribute(keyword);
    } else if (is_word(keyword, "field")) {
      tokens_.next();
      field_arrays_ = tokens_.count("the number of arrays");
    } else if (free_text || is_word(keyword, "metadata")) {
      skip_free_text();
    } else if (keyword.starts_with('#')) {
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
    if (count > (document_->bytes.size() - input_.offset()) / size) input_.fail_cut_short(what);
    return input_.take(count * size);
  }

  std::uint64_t read_count(std::string_view what) {
    const std::uint64_t count = tokens_.count(what);
    if (count > cells::most_cells)
      input_.fail("{} is past the limit of {}", what, cells::most_cells);
    return count;
  }

  Values read_array(std::uint64_t count, Scalar type, std::string_view what) {
    if (binary_)
      return {cells::plain_bytes(take_binary(count, size_of(type), what), document_), type,
              std::endian::big};
    std::vector<const char*> marks;
    for (std::uint64_t i = 0; i < count; ++i) {
      if (!tokens_.more()) tokens_.expected(what);
      // A short array would run into the next section. Other faults are found as numbers are
      // parsed.
      const std::string_view rest = tokens_.line().rest();
      if (rest[0] >= 'A' && !parse_number(tokens_.line().peek())) tokens_.expected(what);
      tokens_.line().next();
      if (i % words_between_marks != 0) continue;
      marks.push_back(rest.data());
      report_progress("reading", static_cast<double>(input_.offset()) /
                                     static_cast<double>(document_->bytes.size()));
    }
    const char* const start = document_->bytes.data();
    return {text_bytes(document_->bytes, std::move(marks), count, type, {document_, start}), type};
  }

  Values read_named_array(std::string_view name, std::uint64_t count) {
    if (!tokens_.more() || !is_word(tokens_.line().peek(), name)) tokens_.expected(name);
    tokens_.next();
    return read_array(count, read_type(), "a cell's index");
  }

  cells::Block read_cells(Section section) {
    const std::uint64_t count = read_count("the number of cells");
    const std::uint64_t size = tokens_.count("the size of the cells");
    // Version 5 has offsets, but some programs state one version and write the other.
    if (binary_) tokens_.skip_line();
    const bool has_offsets = binary_ ? is_word(input_.peek(7), "offsets")
                                     : tokens_.more() && is_word(tokens_.line().peek(), "offsets");
    cells::Block block{
        .source = document_->source, .section = section, .polyhedra = {.replace_nodes = true}};
    if (has_offsets) {
      const Values offsets = read_named_array("offsets", count);
      const std::uint64_t zeros = count > 0 && offsets.integer_at(0) == 0 ? 1 : 0;
      block.ends.append(offsets, zeros, count - zeros);
      block.nodes = read_named_array("connectivity", size);
    } else {
      block.nodes = read_array(size, Scalar::i32, "a cell's index");
      block.has_counts = true;
      block.ends = ends_of(block.nodes, count);
    }
    return block;
  }

  /// Where the cells end whose nodes each follow their count.
  Values ends_of(const Values& packed, std::uint64_t expected) {
    std::vector<std::int64_t> ends, window;
    ends.reserve(std::min(expected, packed.size()));
    for (std::uint64_t at = 0, start = 0; at < packed.size();) {
      if (at >= start + window.size()) {
        report_progress("reading", static_cast<double>(at) / static_cast<double>(packed.size()));
        start = at;
        window.resize(std::min<std::uint64_t>(1 << 16, packed.size() - at));
        packed.read(start, window);
      }
      const std::int64_t nodes = window[at++ - start];
      if (nodes < 0 || std::cmp_greater(nodes, packed.size() - at)) {
        input_.fail("a cell of {} nodes does not fit the section's size of {}", nodes,
                    packed.size());
      }
      at += nodes;
      ends.push_back(static_cast<std::int64_t>(at));
    }
    return Values::of(std::move(ends), Scalar::i64);
  }

  void read_types() {
    grid_.types = read_array(read_count("the number of cells"), Scalar::i32, "a cell's type");
    if (grid_.types.size() != grid_.size()) {
      input_.fail("there are {} cell types for {} cells, so the file is damaged",
                  grid_.types.size(), grid_.size());
    }
    mesh_.blocks.push_back(std::exchange(grid_, {}));
  }

  void number_cells() {
    for (cells::Block& block : mesh_.blocks) block.point_count = mesh_.point_count();
    std::uint64_t next = 0;
    for (std::size_t section = 0; section < section_keywords.size(); ++section) {
      for (cells::Block& block : mesh_.blocks) {
        if (block.section == static_cast<Section>(section))
          block.first_cell = std::exchange(next, next + block.size());
      }
    }
    for (const auto& [fields, tuples] :
         {std::pair(&mesh_.cell_data, next), std::pair(&mesh_.point_data, mesh_.point_count())}) {
      for (const cells::StoredField& field : *fields) {
        if (field.values.size() == tuples * field.components) continue;
        fail("{}: the array {} has {} tuples but should have {}, so the file is damaged",
             mesh_.source, excerpt(field.name), field.values.size() / field.components, tuples);
      }
    }
  }

  void begin_data(Association association) {
    association_ = association;
    tuples_ = read_count("the number of tuples");
  }

  void read_attribute(std::string_view keyword) {
    if (tokens_.line().empty()) tokens_.expected("a name");
    const std::string_view name = tokens_.next();
    const auto components = [&] {
      const std::uint64_t count = tokens_.count("the number of components");
      if (count == 0 || count > INT32_MAX) input_.fail("an array cannot have {} components", count);
      return count;
    };
    if (is_word(keyword, "lookup_table")) {
      read_array(4 * read_count("the number of colours"), binary_ ? Scalar::u8 : Scalar::f32,
                 "a colour");
      return;
    }
    if (is_word(keyword, "color_scalars")) return read_colours(name, components());
    std::uint64_t width = is_word(keyword, "texture_coordinates") ? components()
                          : is_one_of(keyword, "vectors normals") ? 3
                          : is_word(keyword, "tensors")           ? 9
                          : is_word(keyword, "tensors6")          ? 6
                                                                  : 1;
    const std::string_view type = tokens_.next();
    if (is_word(keyword, "scalars")) {
      if (!tokens_.line().empty() && parse_integer(tokens_.line().peek())) width = components();
      const bool has_table = binary_
                                 ? is_word(input_.peek(12), "lookup_table")
                                 : tokens_.more() && is_word(tokens_.line().peek(), "lookup_table");
      if (has_table && binary_) tokens_.skip_line();
      for (int word = 0; has_table && word < 2; ++word) tokens_.next();
    }
    read_field(name, width, tuples_, type);
  }

  /// Bytes, which text gives as fractions of 255.
  void read_colours(std::string_view name, std::uint64_t components) {
    Values values =
        read_array(components * tuples_, binary_ ? Scalar::u8 : Scalar::f32, "a colour");
    if (!binary_) {
      const std::shared_ptr<void> fractions = values.copy(Scalar::f32);
      std::vector<std::uint8_t> bytes(values.size());
      std::transform(
          static_cast<float*>(fractions.get()), static_cast<float*>(fractions.get()) + bytes.size(),
          bytes.begin(),
          [](float fraction) { return std::lround(255 * std::clamp(fraction, 0.0F, 1.0F)); });
      values = Values::of(std::move(bytes), Scalar::u8);
    }
    keep(name, components, values);
  }

  /// False unless the line is "name components tuples type", or says that an array is missing.
  bool read_field_array() {
    Words words = tokens_.line();
    const std::string_view name = words.next();
    std::int64_t components = 0;
    std::int64_t tuples = 0;
    const bool is_null = is_word(name, "null_array") && words.empty();
    if (!is_null &&
        (!words.take_integer(components) || !words.take_integer(tuples) || words.empty()))
      return false;
    const std::string_view type = words.next();
    if (in_free_text_ && !is_null && parse_number(type))
      return false;  // Metadata such as "DATA 2 0 1".
    if (std::min(components, tuples) < 0 || components > INT32_MAX ||
        std::cmp_greater(tuples, cells::most_cells)) {
      input_.fail("a field array cannot have {} by {} values", components, tuples);
    }
    tokens_.line() = words;
    --field_arrays_;
    in_free_text_ = false;
    if (components > 0) read_field(name, components, tuples, type);
    return true;
  }

  void read_field(std::string_view name, std::uint64_t components, std::uint64_t tuples,
                  std::string_view type) {
    const std::uint64_t count = components * tuples;
    const std::string what = "a value of " + excerpt(name);
    if (is_word(type, "bit") && binary_) {
      const auto bits = cells::plain_bytes(take_binary((count + 7) / 8, 1, what), nullptr);
      keep(name, components, {unpacked_bits(*bits, count), Scalar::u8});
    } else if (const auto scalar = is_word(type, "bit") ? Scalar::u8 : scalar_named(type)) {
      Values values =
          read_array(count, binary_ || !is_word(type, "vtkidtype") ? *scalar : Scalar::i64, what);
      if (is_word(type, "vtkidtype")) values.widen();
      keep(name, components, values);
    } else if (!is_one_of(type, "string utf8_string variant")) {
      input_.fail("expected a type, such as float, but found {}{}", excerpt(type),
                  input_.cut_short_hint());
    } else {
      mesh_.has_unread = true;
      if (!binary_ || is_word(type, "variant")) return skip_free_text();
      for (std::uint64_t i = 0; i < count; ++i) skip_binary_string();
    }
  }

  void keep(std::string_view spelled, std::uint64_t components, const Values& values) {
    const std::string name = to_utf8(percent_decoded(spelled));
    cells::Fields& fields = association_ == Association::cell    ? mesh_.cell_data
                            : association_ == Association::point ? mesh_.point_data
                                                                 : mesh_.field_data;
    add_field(fields, options_.takes(association_, name)
                          ? cells::StoredField{name, components, values}
                          : cells::StoredField{name});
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

  DocumentPtr document_;
  const ReadOptions& options_;
  Input input_;
  Tokens tokens_;
  cells::CellMesh mesh_;
  bool binary_ = false;
  bool in_free_text_ = false;
  /// What the arrays that follow belong to, and how many tuples an attribute has.
  Association association_ = Association::whole;
  std::uint64_t tuples_ = 0;
  std::uint64_t field_arrays_ = 0;
  /// Cells that wait for their types.
  cells::Block grid_;
};

}  // namespace

cells::CellMesh read_legacy(const DocumentPtr& document, const ReadOptions& options) {
  return LegacyVtk(document, options).read();
}

}  // namespace headrace::readers::vtk
