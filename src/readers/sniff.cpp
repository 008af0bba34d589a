#include <algorithm>
#include <optional>
#include <string>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "mesh/limits.hpp"
#include "readers/formats.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

constexpr std::size_t head_bytes = 16384;

bool holds(std::string_view text, std::string_view lower) { return find_word(text, lower) != npos; }

/// A binary STL has a low byte in its count, or in the attributes of its facets.
bool looks_binary(std::string_view head) {
  const bool padded = head.size() > 2 * stl_header_bytes && head.back() == '\0';
  if (padded) head = head.substr(0, std::max(head.find_last_not_of('\0') + 1, stl_header_bytes));
  return std::any_of(head.begin(), head.end(),
                     [](char c) { return static_cast<unsigned char>(c) < '\t'; });
}

/// The text from its first word that is not in a comment.
std::string_view past_comments(std::string_view text) {
  text = Words(text).rest();
  while (text.starts_with('#')) {
    text = Words(text.substr(std::min(text.find_first_of("\r\n"), text.size()))).rest();
  }
  return text;
}

bool is_off_keyword(std::string_view word) {
  const std::size_t at = find_word(word, "off");
  return at != npos && word.find_first_not_of("STCN4stcn") == at &&
         word.find_first_not_of("0123456789", at + 3) == npos;
}

/// Recognises the formats that have a header. Binary data may follow it.
Reader* by_header(std::string_view head) {
  const std::string_view start = Words(head).rest();
  const std::string_view body = past_comments(head);
  const std::string_view word = Words(body).next();
  if (head.starts_with("glTF")) return read_gltf;
  if (start.starts_with('#') && holds(start.substr(0, 20), "vtk datafile")) {
    return read_legacy_vtk;
  }
  if (start.starts_with('<') && holds(start, "<vtkfile") && !holds(start.substr(0, 99), "html")) {
    return read_xml_vtk;
  }
  if (is_word(word, "ply") && holds(body, "format")) return read_ply;
  if (is_off_keyword(word) && (!looks_binary(head) || holds(body.substr(0, 20), "binary"))) {
    return read_off;
  }
  // Some programs pad the name of an ASCII solid with zeros.
  const std::string_view past_stl_header = head.substr(std::min(head.size(), stl_header_bytes));
  if (is_word(word, "solid") && holds(past_stl_header, "endloop")) return read_ascii_stl;
  return nullptr;
}

Reader* by_first_word(std::string_view text) {
  const std::string_view body = past_comments(text);
  const std::string_view word = Words(body).next();
  if (is_one_of(word, "solid facet")) return read_ascii_stl;
  if (is_one_of(word, "v vn vt vp f g o s mtllib usemtl")) return read_obj;
  if (body.starts_with('{')) return read_gltf;
  return nullptr;
}

Reader* by_extension(std::string_view extension) {
  if (is_one_of(extension, ".stl .stla .ast")) return read_ascii_stl;
  if (is_word(extension, ".obj")) return read_obj;
  if (is_word(extension, ".ply")) return read_ply;
  if (is_word(extension, ".off")) return read_off;
  if (is_word(extension, ".vtk")) return read_legacy_vtk;
  if (is_one_of(extension, ".vtp .vtu")) return read_xml_vtk;
  return nullptr;
}

/// Whether the text's last whole line is only numbers, as in .xyz, .pts and .csv files.
bool is_table_of_numbers(std::string_view text) {
  text = trimmed(text.substr(0, text.find_last_of("\r\n")));
  std::string row(text.substr(text.find_last_of("\r\n") + 1));
  std::replace_if(row.begin(), row.end(), [](char c) { return c == ',' || c == ';'; }, ' ');
  Words words(row);
  int numbers = 0;
  for (double value = 0; words.take_number(value);) ++numbers;
  return numbers >= 3 && words.empty();
}

/// The bytes that follow the declared facets; negative if some are missing.
std::optional<std::int64_t> stl_surplus(Input& input) {
  const std::string_view head = input.peek(head_bytes);
  const auto size = input.remaining();
  if (!size || head.size() < stl_header_bytes) return std::nullopt;
  return static_cast<std::int64_t>(*size - stl_header_bytes) -
         static_cast<std::int64_t>(stl_facet_bytes * stl_facet_count(head));
}

/// For a binary file with neither a signature nor STL's extension.
bool may_be_binary_stl(Input& input) {
  const std::string_view head = input.peek(head_bytes);
  if (head.size() < stl_header_bytes + stl_facet_bytes) return false;
  const std::uint32_t count = stl_facet_count(head);
  const auto surplus = stl_surplus(input);
  if (!surplus) return count <= mesh::limits::triangles;
  return count == 0 ? *surplus % stl_facet_bytes == 0 : *surplus >= 0 && *surplus < 65536;
}

}  // namespace

bool fits_binary_stl(Input& input) {
  return stl_surplus(input) == 0 && looks_binary(input.peek(head_bytes));
}

Reader* sniff(Input& input, const std::filesystem::path& path) {
  if (fits_binary_stl(input)) return read_binary_stl;
  std::string_view head = input.peek(head_bytes);
  const bool has_mark = head.starts_with(byte_order_mark);
  if (has_mark) head.remove_prefix(byte_order_mark.size());
  const auto as_text = [&](Reader* format) {
    if (has_mark) input.take(byte_order_mark.size());
    return format;
  };
  const auto refuse = [&](std::string_view what, std::string_view advice) {
    fail("{}: the file is {}, not a surface mesh; {}", input.source(), what, advice);
  };

  if (trimmed(head).empty() && head.size() < stl_header_bytes) {
    fail("{}: the file is empty; copy or export it again", input.source());
  }
  const bool binary = looks_binary(head);
  if (Reader* format = by_header(head)) return as_text(format);
  if (Reader* format = binary ? nullptr : by_first_word(head)) return as_text(format);
  if (const auto foreign = foreign_file(head)) refuse(foreign->name, foreign->advice);

  const bool gzipped = is_word(path.extension().string(), ".gz");
  const std::string extension = (gzipped ? path.stem() : path).extension().string();
  Reader* format = by_extension(extension);
  if (binary) {
    if (format == read_ascii_stl || is_word(extension, ".stlb") || may_be_binary_stl(input)) {
      return read_binary_stl;
    }
    // A control code in a name or a comment does not stop a file from being text.
    Reader* text = by_first_word(head);
    if (text != nullptr && (text == format || head.find('\0') == npos)) return as_text(text);
  } else {
    if (holds(head, "outer loop")) return as_text(read_ascii_stl);
    if (head.find("\nv ") != npos) return as_text(read_obj);
    if ((format == nullptr || format == read_obj || format == read_ascii_stl) &&
        is_table_of_numbers(head)) {
      refuse("a table of numbers, such as a point cloud",
             "reconstruct a surface from it, as MeshLab can");
    }
    // An OBJ's reader passes over words it does not know, so it could not say what is wrong.
    if (format != nullptr && (format != read_obj || past_comments(head).empty()))
      return as_text(format);
  }
  fail("{}: the file is not STL, OBJ, PLY, OFF, VTK or glTF; it starts with {}", input.source(),
       excerpt(head.substr(0, binary ? 12 : head.find_first_of("\r\n", 1))));
}

}  // namespace headrace::readers
