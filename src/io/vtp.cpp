// Arrays are inline base64. VTK's raw form is a quarter smaller, but is not well-formed XML.

#include <cstring>
#include <numeric>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/table.hpp"

namespace headrace::io {
namespace {

/// In the order of DType.
constexpr std::array<std::string_view, 5> vtk_type_names{"UInt8", "Int32", "Int64", "Float32",
                                                         "Float64"};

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
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const auto put_group = [&](const char* in) {
    const auto byte = [&](int i) -> unsigned { return static_cast<unsigned char>(in[i]); };
    const unsigned group = byte(0) << 16 | byte(1) << 8 | byte(2);
    for (int shift = 18; shift >= 0; shift -= 6) *out++ = digits[group >> shift & 63];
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

/// A cell for each point, without which ParaView draws nothing.
template <class Index>
Batch vertex_cells(std::size_t rows) {
  Batch cells;
  for (const Index first : {0, 1}) {
    const Array numbers(dtype_of<Index>(), {static_cast<std::int64_t>(rows)});
    std::iota(numbers.values<Index>().begin(), numbers.values<Index>().end(), first);
    cells.set(first == 0 ? "connectivity" : "offsets", numbers);
  }
  return cells;
}

void write_array(const Batch::Entry& entry, AtomicFile& file, Writer& writer) {
  file.write(fmt::format(
      "        <DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"binary\">",
      vtk_type_names[static_cast<int>(entry.array.dtype())], xml_attribute(entry.name),
      row_size(entry.array)));

  // The byte count and the data form one base64 stream. With the first byte of the data, the
  // count fills three whole groups, so the rest can be encoded in place.
  std::string_view bytes = bytes_of(entry.array);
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

void write_vtp(const Batch& columns, AtomicFile& file) {
  const std::size_t rows = row_count(columns);
  Batch point_data;
  for (const auto& [name, array] : columns) {
    if (!is_coordinate(name)) point_data.set(name, array);
  }
  Batch points;
  points.set("Points", positions_of(columns));
  const Batch cells =
      rows < INT32_MAX ? vertex_cells<std::int32_t>(rows) : vertex_cells<std::int64_t>(rows);
  const std::array<std::pair<std::string_view, Batch>, 3> sections{
      {{"PointData", point_data}, {"Points", points}, {"Verts", cells}}};

  std::size_t total_bytes = 0;
  for (const auto& [tag, arrays] : sections) {
    for (const Batch::Entry& entry : arrays) total_bytes += entry.array.size_bytes();
  }
  Writer writer(file, total_bytes);

  file.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <PolyData>
    <Piece NumberOfPoints="{0}" NumberOfVerts="{0}" NumberOfLines="0" NumberOfStrips="0" NumberOfPolys="0">
)",
                         rows));
  for (const auto& [tag, arrays] : sections) {
    const bool colour_by_sdf = arrays.find("sdf") != nullptr;
    file.write(fmt::format("      <{}{}>\n", tag, colour_by_sdf ? " Scalars=\"sdf\"" : ""));
    for (const Batch::Entry& entry : arrays) write_array(entry, file, writer);
    file.write(fmt::format("      </{}>\n", tag));
  }
  file.write("    </Piece>\n  </PolyData>\n</VTKFile>\n");
}

}  // namespace headrace::io
