// Arrays are inline base64. VTK's raw form is a quarter smaller, but is not well-formed XML.

#include "io/vtk_xml.hpp"

#include <cstring>

#include "base/encodings.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/table.hpp"

namespace headrace::io {
namespace {

/// In the order of Scalar.
constexpr std::array<std::string_view, 10> vtk_type_names{
    "Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "Float32", "Float64"};

std::string xml_attribute(const std::string& name) {
  for (const char32_t c : code_points(name)) {
    if ((c < ' ' && c != '\t' && c != '\n' && c != '\r') || c == 0xfffe || c == 0xffff) {
      fail("the column name {:?} has a character that XML cannot hold; rename it", name);
    }
  }
  std::string escaped;
  for (const char c : name) {
    if (std::string_view("&<>\"'\t\n\r").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", int{c});
    }
  }
  return escaped;
}

char* put_base64(std::string_view bytes, char* out) {
  const auto put_group = [&](const char* in) {
    const auto byte = [&](int i) -> unsigned { return static_cast<unsigned char>(in[i]); };
    const unsigned group = byte(0) << 16 | byte(1) << 8 | byte(2);
    for (int shift = 18; shift >= 0; shift -= 6) *out++ = base64_digits[group >> shift & 63];
  };
  for (; bytes.size() >= 3; bytes.remove_prefix(3)) put_group(bytes.data());
  if (!bytes.empty()) {
    std::array<char, 3> last{};
    bytes.copy(last.data(), last.size());
    put_group(last.data());
    std::memset(out - (3 - bytes.size()), '=', 3 - bytes.size());
  }
  return out;
}

void write_array(const Field& field, bool states_tuples, AtomicFile& file, Writer& writer) {
  file.write(fmt::format(
      R"(        <DataArray type="{}" Name="{}" NumberOfComponents="{}"{} format="binary">)",
      vtk_type_names[static_cast<int>(field.type)], xml_attribute(field.name), field.components,
      states_tuples ? fmt::format(R"( NumberOfTuples="{}")", field.tuples) : ""));

  // The byte count and the data form one base64 stream. With the first byte of the data, the
  // count fills three whole groups, so the rest can be encoded in place.
  std::string_view bytes = field.bytes();
  const std::uint64_t count = bytes.size();
  std::string start(reinterpret_cast<const char*>(&count), sizeof(count));
  start += bytes.substr(0, 1);
  bytes.remove_prefix(start.size() - sizeof(count));
  std::array<char, 12> encoded_start{};
  file.write({encoded_start.data(), put_base64(start, encoded_start.data())});
  writer.encode(bytes.size(), 2, [&](std::size_t begin, std::size_t end, char* out) {
    return put_base64(bytes.substr(begin, end - begin), out);
  });
  file.write("</DataArray>\n");
}

}  // namespace

void write_vtk_xml(const VtkPiece& piece, AtomicFile& file) {
  std::size_t total_bytes = 0;
  for (const Field& field : piece.field_data) total_bytes += field.bytes().size();
  for (const auto& [tag, arrays] : piece.sections) {
    for (const Field& field : arrays) total_bytes += field.bytes().size();
  }
  Writer writer(file, total_bytes);
  const auto write_section = [&](std::string_view tag, const std::vector<Field>& arrays) {
    const bool colour_by_sdf =
        tag != "FieldData" && std::ranges::count(arrays, "sdf", &Field::name) > 0;
    file.write(fmt::format("      <{}{}>\n", tag, colour_by_sdf ? " Scalars=\"sdf\"" : ""));
    for (const Field& field : arrays) write_array(field, tag == "FieldData", file, writer);
    file.write(fmt::format("      </{}>\n", tag));
  };

  file.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="{0}" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <{0}>
)",
                         piece.kind));
  if (!piece.field_data.empty()) write_section("FieldData", piece.field_data);
  file.write("    <Piece");
  for (const auto& [what, count] : piece.counts)
    file.write(fmt::format(R"( NumberOf{}="{}")", what, count));
  file.write(">\n");
  for (const auto& [tag, arrays] : piece.sections) write_section(tag, arrays);
  file.write(fmt::format("    </Piece>\n  </{}>\n</VTKFile>\n", piece.kind));
}

}  // namespace headrace::io
