#pragma once

// One solid in every format, for the readers' tests and as the fuzzers' seeds. It is a prism 0.5
// high on a dart, whose caps a fan from their first corner would spill out of.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <lz4.h>
#include <lzma.h>
#include <zlib.h>

#include "headrace/mesh.hpp"

namespace headrace::test {

inline constexpr double dart_area = 2 * 20.25 + 0.5 * (2 * 7.5 + 2 * 4.743416490252569);
inline constexpr double dart_volume = 0.5 * 20.25;

inline const std::vector<Point> dart_points{
    {-4.25, 0.5, 0.25}, {0.25, 2, 0.25}, {4.75, 0.5, 0.25}, {0.25, 6.5, 0.25},
    {-4.25, 0.5, 0.75}, {0.25, 2, 0.75}, {4.75, 0.5, 0.75}, {0.25, 6.5, 0.75}};
inline const std::vector<std::array<int, 4>> dart_quads{{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                                        {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};

inline std::vector<std::array<int, 3>> dart_triangles() {
  std::vector<std::array<int, 3>> faces;
  for (const auto& [a, b, c, d] : dart_quads) faces.insert(faces.end(), {{a, b, d}, {b, c, d}});
  return faces;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

using Rows = std::vector<std::vector<int>>;

template <class T, class Value>
std::string packed(Value value, bool big_endian = false) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(value));
  if (big_endian) std::reverse(bytes.begin(), bytes.end());
  return {bytes.begin(), bytes.end()};
}

template <class T, class Table>
std::string packed_rows(const Table& rows, bool big_endian = false,
                        const std::string& before = "") {
  std::string bytes;
  for (const auto& row : rows) {
    bytes += before;
    for (const auto value : row) bytes += packed<T>(value, big_endian);
  }
  return bytes;
}

template <class Table>
std::string listed(const Table& rows, std::string_view before = "", int add = 0) {
  std::string text;
  for (const auto& row : rows) {
    text += before;
    for (const auto value : row) text += fmt::format("{} ", value + add);
    text.back() = '\n';
  }
  return text;
}

inline std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::string_view group = bytes.substr(i, 3);
    std::uint32_t bits = 0;
    for (std::size_t k = 0; k < group.size(); ++k) bits |= (group[k] & 0xFF) << (16 - 8 * k);
    for (std::size_t k = 0; k < 4; ++k) {
      text += k <= group.size() ? digits[bits >> (18 - 6 * k) & 63] : '=';
    }
  }
  return text;
}

/// `codec` is "gzip", or VTK's "ZLib", "LZ4" or "LZMA".
inline std::string compressed(std::string bytes, std::string_view codec) {
  std::string out(bytes.size() + bytes.size() / 8 + 256, '\0');
  auto* from = reinterpret_cast<std::uint8_t*>(bytes.data());
  auto* to = reinterpret_cast<std::uint8_t*>(out.data());
  std::size_t size = 0;
  if (codec == "LZ4") {
    size = LZ4_compress_default(bytes.data(), out.data(), static_cast<int>(bytes.size()),
                                static_cast<int>(out.size()));
  } else if (codec == "LZMA") {
    if (lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, from, bytes.size(), to, &size,
                                out.size()) != LZMA_OK) {
      return {};
    }
  } else {
    z_stream state{};
    deflateInit2(&state, 6, Z_DEFLATED, codec == "gzip" ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    state.next_in = from;
    state.avail_in = bytes.size();
    state.next_out = to;
    state.avail_out = out.size();
    deflate(&state, Z_FINISH);
    size = state.total_out;
    deflateEnd(&state);
  }
  out.resize(size);
  return out;
}

inline std::string binary_stl(std::string header = "solid dart", std::uint32_t count = 12) {
  header.resize(80, ' ');
  header += packed<std::uint32_t>(count);
  for (const auto& [a, b, c] : dart_triangles()) {
    const std::array corners{Point{}, dart_points[a], dart_points[b], dart_points[c]};
    header += packed_rows<float>(corners) + packed<std::uint16_t>(0);
  }
  return header;
}

/// The caps are the solid `caps`, and the rest the solid "wall".
inline std::string ascii_stl(std::string_view caps = "caps") {
  std::string text = fmt::format("solid {}\n", caps);
  int done = 0;
  for (const auto& [a, b, c] : dart_triangles()) {
    if (done++ == 4) text += fmt::format("endsolid {}\nsolid wall\n", caps);
    text += "facet normal 0 0 0\n outer loop\n";
    text += listed(std::array{dart_points[a], dart_points[b], dart_points[c]}, "  vertex ");
    text += " endloop\nendfacet\n";
  }
  return text + "endsolid wall\n";
}

inline std::string obj() { return listed(dart_points, "v ") + listed(dart_quads, "f ", 1); }

inline std::string ply_header(std::string_view format) {
  return fmt::format(
      "ply\nformat {} 1.0\ncomment a dart\nelement vertex 8\nproperty double x\n"
      "property double y\nproperty double z\nelement face 6\n"
      "property list uchar int vertex_indices\nend_header\n",
      format);
}

inline std::string counted_text() { return listed(dart_points) + listed(dart_quads, "4 "); }
inline std::string ascii_ply() { return ply_header("ascii") + counted_text(); }
inline std::string off() { return "OFF\n8 6 12\n" + counted_text(); }

inline std::string binary_ply(bool big) {
  return ply_header(big ? "binary_big_endian" : "binary_little_endian") +
         packed_rows<double>(dart_points, big) + packed_rows<int>(dart_quads, big, "\4");
}

/// Geomview ends each face with a count of colour values, which other programs leave out.
inline std::string binary_off(bool big = true, bool has_colour_counts = true) {
  std::string bytes = "OFF BINARY\n" + packed_rows<int>(Rows{{8, 6, 0}}, big) +
                      packed_rows<float>(dart_points, big);
  for (const auto& [a, b, c, d] : dart_quads) {
    bytes += packed_rows<int>(Rows{{4, a, b, c, d}}, big);
    if (has_colour_counts) bytes += packed<int>(0, big);
  }
  return bytes;
}

inline std::string legacy_vtk(bool binary, bool offsets, bool grid = false) {
  const auto ints = [&](const auto& rows) {
    return binary ? packed_rows<int>(rows, true) + '\n' : listed(rows);
  };
  std::string text = fmt::format("# vtk DataFile Version {}\nBINARY dart\n{}\nDATASET {}\n",
                                 offsets ? "5.1" : "4.2", binary ? "BINARY" : "ASCII",
                                 grid ? "UNSTRUCTURED_GRID" : "POLYDATA");
  text += "FIELD FieldData 2\nauthor 1 1 string\n";
  text += binary ? "\xC6POINTS\n" : "POINTS\n";
  text += "POINTS 2 1 int\n" + ints(Rows{{10, 13}}) + "POINTS 8 double\n";
  text += binary ? packed_rows<double>(dart_points, true) + '\n' : listed(dart_points);
  text += "METADATA\nINFORMATION 1\nNAME L2_NORM_RANGE LOCATION vtkDataArray\nDATA 2 0 1\n\n";
  text += grid ? "CELLS" : "POLYGONS";
  if (offsets) {
    text += " 7 24\nOFFSETS vtktypeint32\n";
    text += ints(Rows{{0, 4, 8, 12, 16, 20, 24}});
    text += "CONNECTIVITY vtktypeint32\n" + ints(dart_quads);
  } else {
    text += " 6 30\n";
    text += binary ? packed_rows<int>(dart_quads, true, packed<int>(4, true)) + '\n'
                   : listed(dart_quads, "4 ");
  }
  if (grid) text += "CELL_TYPES 6\n" + ints(Rows{{7, 7, 9, 9, 9, 9}});
  return text;
}

/// `storage` is "ascii", "binary", or for appended data "raw" or "base64".
inline std::string xml_vtk(std::string_view storage, std::string_view codec = "") {
  std::string appended;
  const auto array = [&](std::string_view name, const auto& rows) {
    const std::string bytes = packed_rows<double>(rows);
    std::string head =
        packed<std::uint32_t>(codec.empty() ? bytes.size() : (bytes.size() + 63) / 64);
    std::string body = codec.empty() ? bytes : "";
    if (!codec.empty()) head += packed<int>(64) + packed<int>(bytes.size() % 64);
    for (std::size_t i = 0; !codec.empty() && i < bytes.size(); i += 64) {
      const std::string block = compressed(bytes.substr(i, 64), codec);
      head += packed<int>(block.size());
      body += block;
    }
    const std::string stored = storage == "raw" ? head + body : base64(head) + base64(body);
    const std::string tag = fmt::format(R"(<DataArray type="Float64" Name="{}" format=")", name);
    if (storage == "ascii") return fmt::format("{}ascii\">\n{}</DataArray>\n", tag, listed(rows));
    if (storage == "binary") return fmt::format("{}binary\">\n{}\n</DataArray>\n", tag, stored);
    appended += stored;
    return fmt::format("{}appended\" offset=\"{}\"/>\n", tag, appended.size() - stored.size());
  };
  std::string text = R"(<?xml version="1.0"?>)"
                     "\n"
                     R"(<VTKFile type="PolyData")";
  if (!codec.empty()) text += fmt::format(R"( compressor="vtk{}DataCompressor")", codec);
  text += ">\n<PolyData>\n<Piece NumberOfPoints=\"8\" NumberOfPolys=\"6\">\n<Points>\n";
  text += array("Points", dart_points) + "</Points>\n<Polys>\n";
  text += array("connectivity", dart_quads);
  text += array("offsets", Rows{{4, 8, 12, 16, 20, 24}});
  text += "</Polys>\n</Piece>\n</PolyData>\n";
  if (!appended.empty()) {
    text +=
        fmt::format("<AppendedData encoding=\"{}\">\n _{}\n</AppendedData>\n", storage, appended);
  }
  return text + "</VTKFile>\n";
}

inline std::string gltf_buffer() {
  return packed_rows<float>(dart_points) + packed_rows<std::uint8_t>(dart_triangles());
}

/// The scene is node 0. An empty `uri` leaves the buffer to a GLB.
inline std::string gltf(std::string_view nodes = R"({"mesh": 0})",
                        std::string_view uri = "data:;base64," + base64(gltf_buffer())) {
  return fmt::format(R"({{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}],
"nodes": [{}],
"meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
"accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 8}},
{{"bufferView": 0, "byteOffset": 96, "componentType": 5121, "type": "SCALAR", "count": 36}}],
"bufferViews": [{{"buffer": 0, "byteLength": 132}}],
"buffers": [{{{}"byteLength": 132}}]}}
)",
                     nodes, uri.empty() ? "" : fmt::format(R"("uri": "{}", )", uri));
}

inline std::string glb() {
  std::string json = gltf(R"({"mesh": 0})", "");
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const std::string chunks =
      packed<int>(json.size()) + "JSON" + json + packed<int>(132) + "BIN" + '\0' + gltf_buffer();
  return "glTF" + packed<int>(2) + packed<int>(12 + chunks.size()) + chunks;
}

struct Form {
  /// Its extension names the fuzzer that it seeds.
  std::string name;
  std::string bytes;
  bool is_text = false;
};

inline std::vector<Form> all_forms() {
  std::vector<Form> forms{
      {"binary.stl", binary_stl()},
      {"ascii.stl", ascii_stl(), true},
      {"plain.obj", obj(), true},
      {"rich.obj",
       "mtllib C:\\parts\\\no dart\n" + listed(dart_points, "v ") +
           "vn 0 0 1\nvt 0 0\ng caps\nf 1/1/1 4//1 \\\n 3/1 2 # base\nf -4 -3 -2 -1\ng wall\n" +
           listed(std::span(dart_quads).subspan(2), "f ", 1) + "l 1 2\n",
       true},
      {"ascii.ply", ascii_ply(), true},
      {"little.ply", binary_ply(false)},
      {"big.ply", binary_ply(true)},
      {"ascii.off", off(), true},
      {"binary.off", binary_off()},
      {"ascii.vtp", xml_vtk("ascii"), true},
      {"embedded.gltf", gltf(), true},
      {"posed.gltf",
       gltf(R"({"children": [1], "rotation": [0, 0.6, 0, 0.8], "translation": [1, 2, 3]},
{"mesh": 0, "name": "dart", "matrix": [0,1,0,0, 1,0,0,0, 0,0,1,0, 5,0,0,1]})"),
       true},
      {"glb.gltf", glb()},
  };
  for (int kind = 0; kind < 8; ++kind) {
    const bool binary = (kind & 1) != 0;
    forms.push_back({fmt::format("kind{}.vtk", kind),
                     legacy_vtk(binary, (kind & 2) != 0, (kind & 4) != 0), !binary});
  }
  for (const std::string_view storage : {"binary", "raw", "base64"}) {
    for (const std::string_view codec : {"", "ZLib", "LZ4", "LZMA"}) {
      forms.push_back({fmt::format("{}{}.vtp", storage, codec), xml_vtk(storage, codec)});
    }
  }
  return forms;
}

}  // namespace headrace::test
