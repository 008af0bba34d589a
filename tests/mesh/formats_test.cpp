#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "mesh/files.hpp"
#include "readers/words.hpp"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Formats = Files;

std::string utf16(std::string_view ascii, bool big_endian) {
  std::string bytes = packed<char16_t>(0xFEFF, big_endian);
  for (const char c : ascii) bytes += packed<char16_t>(c, big_endian);
  return bytes;
}

TEST_F(Formats, AreJudgedByContent) {
  for (const Form& form : all_forms()) {
    SCOPED_TRACE(form.name);
    expect_dart(form.bytes, form.name);
    expect_dart(form.bytes, "Gehäuse 出口.STL");
    expect_dart(compressed(form.bytes, "gzip"));
    expect_dart(compressed(form.bytes.substr(0, 99), "gzip") +
                compressed(form.bytes.substr(99), "gzip"));
  }
}

TEST_F(Formats, TextMayBeSavedAnyWay) {
  for (const auto& [name, text, is_text] : all_forms()) {
    if (!is_text) continue;
    SCOPED_TRACE(name);
    for (const char* line_end : {"\r\n", "\r", "\n\n", " \t\n  ", "\r\r\n"}) {
      expect_dart(replaced(text, "\n", line_end));
    }
    expect_dart("\xEF\xBB\xBF" + text);
    expect_dart("\n\n" + text + "\n\x1A");
    expect_dart(text.substr(0, text.size() - 1));
    expect_dart(utf16(text, false));
    expect_dart(utf16(text, true).substr(2));
    if (name.ends_with("gltf")) continue;  // JSON fixes the rest.
    expect_dart(replaced(replaced(replaced(text, ".25", ",25"), ".5", ",5"), ".75", ",75"));
    std::string upper = text;
    std::transform(text.begin(), text.end(), upper.begin(), ::toupper);
    expect_dart(replaced(upper, "<?XML VERSION", "<?xml version"));
  }
}

TEST_F(Formats, BinaryOffHasEitherByteOrder) {
  for (const bool big : {false, true}) {
    for (const bool has_colour_counts : {false, true})
      expect_dart(binary_off(big, has_colour_counts));
  }
}

TEST_F(Formats, AVertexThatNoFaceUsesMayBeAnything) {
  for (const std::string unused : {"nan nan nan", "inf 0 -inf", "1e300 0 0"}) {
    expect_dart(replaced(replaced(off(), "8 6 12", "9 6 12"), listed(dart_points),
                         listed(dart_points) + unused + '\n'));
  }
}

TEST_F(Formats, LinesMayStraddleTheWindow) {
  for (std::size_t padding = 262'130; padding < 262'150; ++padding) {
    const std::string text = '#' + std::string(padding, 'x') + '\n' + obj();
    EXPECT_THAT(refusal(replaced(text + "f 0 1 2\n", "\n", "\r\n"), "a.obj"), HasSubstr("line 16"));
  }
}

TEST(Numbers, AreReadInEverySpelling) {
  for (const char* word : {"-1.25", "-1,25", "−1.25", "-0.125D+01", "-.125E+001", "-1.25,"}) {
    EXPECT_EQ(readers::parse_number(word), -1.25) << word;
  }
  EXPECT_EQ(readers::parse_number("+0.5-100"), 0.5e-100);
  for (const char* word : {"", "1.234,5", "1,2,3", "1.5x", "--1", "+-1", "0x10", "1-2"}) {
    EXPECT_EQ(readers::parse_number(word), std::nullopt) << word;
  }
}

TEST_F(Formats, BinaryStlHeadersAndTailsAreFree) {
  for (const char* header :
       {"ply\nformat", "OFF", "<html>", "{", "glTF", "\x1F\x8B\x08", "PK\3\4"}) {
    expect_dart(binary_stl(header));
  }
  expect_dart(binary_stl() + "\r\n");
  expect_dart(binary_stl() + std::string(500, '\0'));
  for (const std::uint32_t count : {0, 5}) {
    const Mesh mesh = read(binary_stl("", count), "a.stl");
    EXPECT_EQ(mesh.info().triangles, 12);
    EXPECT_THAT(mesh.warnings(), ElementsAre(HasSubstr("but 12 were read")));
  }
}

TEST_F(Formats, AsciiStlMayLackLineEnds) {
  expect_dart(replaced(ascii_stl(), "\n", " "));
  for (const std::string& text :
       {replaced(ascii_stl(), "\n", " "), replaced(ascii_stl(), "caps\nsolid", "capssolid")}) {
    EXPECT_THAT(read(text).info().parts, ElementsAre("caps", "wall"));
  }
}

TEST_F(Formats, PartsKeepTheirNames) {
  const auto first_part = [&](std::string_view name) {
    return read(ascii_stl(name)).info().parts.at(0);
  };
  for (const char* name : {"inlet 1", "出口", "solid facet vertex", "=1+1"}) {
    EXPECT_EQ(first_part(name), name);
  }
  EXPECT_EQ(first_part("Geh\xE4use \x80"), "Gehäuse €");
  EXPECT_EQ(first_part(""), "default");
  EXPECT_EQ(first_part(std::string("padded\0\0\0", 9)), "padded");

  const Mesh mesh = read(listed(dart_points, "v ") +
                         "f 1 2 3\ng unused\no a\nf 1 2 5\ng b\nf 1 2 7\ng\nf 1 2 8\n");
  EXPECT_THAT(mesh.info().parts, ElementsAre("default", "a", "b"));
  EXPECT_THAT(mesh.face_parts(), ElementsAre(0, 1, 2, 1));
}

TEST_F(Formats, ObjFacesMayComeFirst) {
  expect_dart(listed(dart_quads, "f ", 1) + listed(dart_points, "v "));
}

TEST_F(Formats, DoubleSidedPolygonsAreCopies) {
  auto backs = dart_quads;
  for (auto& quad : backs) std::reverse(quad.begin(), quad.end());
  const MeshInfo info = read(obj() + listed(backs, "f ", 1)).info();
  EXPECT_EQ(info.triangles, 12);
  EXPECT_NEAR(info.volume.value_or(0), dart_volume, 1e-12);
}

TEST_F(Formats, StripsAndCurvedCellsAreCut) {
  const std::string points = "0 0 0\n2 0 0\n0 2 0\n2 2 0\n";
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 4\nproperty int x\nproperty int y\nproperty int z\n"
      "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" +
      points;
  const std::string vtk = "# vtk DataFile Version 2.0\n\nASCII\nDATASET ";
  const std::string polydata = vtk + "POLYDATA\nPOINTS 4 int\n" + points;
  const std::string grid =
      vtk + "UNSTRUCTURED_GRID\nPOINTS 9 int\n" + points + "1 0 0 2 1 0 1 2 0 0 1 0 1 1 0\n";
  for (const std::string& square :
       {ply + "5 0 1 2 3 -1\n", polydata + "TRIANGLE_STRIPS 1 5\n4 0 1 2 3\n",
        grid + "CELLS 2 8\n4 0 1 2 3\n2 0 1\nCELL_TYPES 2\n8 3\n",
        grid + "CELLS 2 14\n6 0 1 2 4 8 7\n6 1 3 2 5 6 8\nCELL_TYPES 2\n22 22\n",
        grid + "CELLS 1 9\n8 0 1 3 2 4 5 6 7\nCELL_TYPES 1\n23\n",
        grid + "CELLS 1 10\n9 0 1 3 2 4 5 6 7 8\nCELL_TYPES 1\n28\n"}) {
    const MeshInfo info = read(square).info();
    EXPECT_EQ(info.area, 4) << square;
    EXPECT_TRUE(info.repairs.empty()) << square;
  }
}

/// Expects the triangles of the polygon, on a tilted plane, to have its area and need no repair.
void expect_cut_properly(const Mesh& mesh, const std::vector<Point>& corners) {
  double area = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point& next = corners[(i + 1) % corners.size()];
    area += (corners[i][0] * next[1] - corners[i][1] * next[0]) / 2;
  }
  EXPECT_NEAR(mesh.info().area, std::abs(area) * std::hypot(1, 3), 1e-9 * std::abs(area));
  EXPECT_EQ(mesh.info().triangles, std::ssize(corners) - 2);
  EXPECT_THAT(mesh.warnings(), ::testing::IsEmpty());
}

TEST_F(Formats, ConcavePolygonsKeepTheirArea) {
  std::vector<std::vector<Point>> polygons{
      {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}},
      // A square with a hole, bridged to a corner.
      {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}},
      {{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {0, 3}}};
  std::mt19937 random(1);
  for (const int count : {5, 9, 40, 300}) {
    auto& star = polygons.emplace_back();
    for (int i = 0; i < count; ++i) {
      const double radius = std::uniform_real_distribution(0.1, 1.0)(random);
      const double angle = -2 * std::numbers::pi * i / count;
      star.push_back({radius * std::cos(angle), radius * std::sin(angle)});
    }
  }
  for (auto& corners : polygons) {
    for (Point& corner : corners) corner[2] = 3 * corner[0];
    for (std::size_t start = 0; start < std::min<std::size_t>(corners.size(), 11); ++start) {
      std::string text = listed(corners, "v ") + 'f';
      for (std::size_t i = 1; i <= corners.size(); ++i) text += fmt::format(" {}", i);
      SCOPED_TRACE(text.substr(0, 200));
      expect_cut_properly(read(text + '\n'), corners);
      std::rotate(corners.begin(), corners.begin() + 1, corners.end());
    }
  }
}

TEST_F(Formats, GltfNodesPlaceAndNameTheirMeshes) {
  // A quarter turn about z, after stretching x, of two copies of which one is mirrored.
  const Mesh mesh = read(gltf(R"(
      {"children": [1, 2], "rotation": [0, 0, 1, 1], "scale": [2, 1, 1], "name": "pair"},
      {"mesh": 0}, {"mesh": 0, "name": "under", "scale": [1, 1, -1]})"));
  EXPECT_EQ(mesh.info().bounds, (Bounds{{-6.5, -8.5, -0.75}, {-0.5, 9.5, 0.75}}));
  EXPECT_NEAR(mesh.info().volume.value_or(0), 4 * dart_volume, 1e-12);
  EXPECT_THAT(mesh.info().parts, ElementsAre("pair", "under"));
  EXPECT_TRUE(mesh.info().repairs.empty());
}

TEST_F(Formats, GltfInstancesAndSparseAccessorsAreApplied) {
  // Four copies, of which the last is moved by the first point.
  const std::string moves = R"("count": 36}, {"componentType": 5126, "type": "VEC3", "count": 4,
      "sparse": {"count": 1, "values": {"bufferView": 0},
                 "indices": {"bufferView": 0, "byteOffset": 97, "componentType": 5121}}})";
  const std::string node =
      R"({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}})";
  const Mesh mesh = Mesh::from_file(written(replaced(gltf(node), R"("count": 36})", moves), "a"),
                                    {.repair = false});
  EXPECT_EQ(mesh.info().triangles, 48);
  EXPECT_EQ(mesh.info().bounds, (Bounds{{-8.5, 0.5, 0.25}, {4.75, 7, 1}}));
}

TEST_F(Formats, GltfReadsBuffersBelowItsFolder) {
  std::filesystem::create_directory(folder / "my data");
  written(gltf_buffer(), "my data/dart.bin");
  expect_dart(gltf(R"({"mesh": 0})", "./my%20data/dart.bin"));
  EXPECT_ERROR(read(gltf(R"({"mesh": 0})", "absent.bin")), FileError, "absent.bin");
}

}  // namespace
}  // namespace headrace::test
