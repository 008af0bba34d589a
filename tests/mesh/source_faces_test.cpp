#include <algorithm>
#include <map>
#include <random>

#include "math/triangle.hpp"
#include "mesh/files.hpp"
#include "support/solids.hpp"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using SourceFaces = Files;

std::vector<int> numbers_of(const Mesh& mesh) {
  return {mesh.source_faces().begin(), mesh.source_faces().end()};
}

/// Whether `point` is on the triangle, to within `slack`.
bool lies_on(const math::Vec3d& point, const math::Triangle& t, double slack) {
  const math::Vec3d normal = t.unit_normal();
  for (int i = 0; i < 3; ++i) {
    const math::Vec3d edge = t[(i + 1) % 3] - t[i];
    if (dot(cross(edge, point - t[i]), normal) < -slack * length(edge)) return false;
  }
  return t.area() > 1e-12 && std::abs(dot(point - t.a, normal)) <= slack;
}

TEST_F(SourceFaces, AreThePolygonsOfEveryFormat) {
  for (const Form& form : all_forms()) {
    SCOPED_TRACE(form.name);
    const bool has_triangles = form.name.ends_with("stl") || form.name.ends_with("gltf");
    for (const bool repair : {true, false}) {
      const Mesh mesh = Mesh::from_file(written(form.bytes, form.name), {.repair = repair});
      const std::vector<int> quads{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5};
      EXPECT_EQ(numbers_of(mesh), has_triangles ? std::vector<int>() : quads);
    }
  }
}

constexpr std::string_view six_points = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 2 0\n1 2 0\n";

TEST_F(SourceFaces, CountFacesThatMakeNoTriangle) {
  const std::string points = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 0 2 0\nv 1 2 0\n";
  EXPECT_THAT(numbers_of(read(points + "f 1 2\nf 1 2 3\nl 1 2\nf\nf 1 1 2\nf 3 4 6 5\n")),
              ElementsAre(1, 4, 4));
  EXPECT_THAT(numbers_of(read(points + "f 1 2 4 3\nf 1\nf 3 4 5\n")), ElementsAre(0, 0, 2));
  EXPECT_THAT(numbers_of(read(points + "f 1 2 3\nf 2 4 3\nf 1 2\nf 1 2 3\n")), IsEmpty());
  EXPECT_THAT(numbers_of(read(fmt::format("OFF\n6 3 0\n{}0\n2 0 1\n3 0 1 2\n", six_points))),
              ElementsAre(2));
}

TEST_F(SourceFaces, AreThoseOfTheFrontOfADoubleSidedPolygon) {
  std::string text = listed(dart_points, "v ");
  for (const auto& [a, b, c, d] : dart_quads)
    text += listed(Rows{{a, b, c, d}, {d, c, b, a}}, "f ", 1);
  EXPECT_THAT(numbers_of(read(text)), ElementsAre(0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10));
}

TEST_F(SourceFaces, RunThroughTheSolidsOfAnStl) {
  const auto facet = [](const Rows& corners) {
    return "facet\nouter loop\n" + listed(corners, "vertex ") + "endloop\nendfacet\n";
  };
  const std::string triangle = facet({{5, 0, 0}, {6, 0, 0}, {5, 1, 0}});
  const std::string quad = facet({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}});
  const std::string last = facet({{8, 0, 0}, {9, 0, 0}, {8, 1, 0}});
  EXPECT_THAT(numbers_of(read("solid a\n" + triangle + quad + "endsolid\nsolid b\n" + triangle +
                              last + "endsolid\n")),
              ElementsAre(0, 1, 1, 3));
}

TEST_F(SourceFaces, PutAPlysStripsAfterItsFaces) {
  const std::string text = fmt::format(
      "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n"
      "property float z\nelement tristrips 1\nproperty list int int vertex_indices\n"
      "element face 1\nproperty list int int vertex_indices\nend_header\n{}"
      "8 0 1 2 3 -1 2 3 4\n3 3 5 4\n",
      six_points);
  EXPECT_THAT(numbers_of(read(text)), ElementsAre(1, 1, 2, 0));
}

TEST_F(SourceFaces, AreTheRowsOfAPlyWithTwoIndexLists) {
  const std::string text = fmt::format(
      "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n"
      "property float z\nelement face 3\nproperty list int int vertex_indices\n"
      "property list int int vertex_index\nend_header\n{}"
      "3 0 1 2 3 1 3 2\n0 0\n0 4 2 3 5 4\n",
      six_points);
  EXPECT_THAT(numbers_of(read(text)), ElementsAre(0, 0, 2, 2));
}

TEST_F(SourceFaces, AreTheCellIdsOfLegacyVtk) {
  const auto file = [&](std::string_view kind, std::string_view cells) {
    return read(fmt::format("# vtk DataFile Version 4.2\n\nASCII\nDATASET {}\nPOINTS 6 float\n{}{}",
                            kind, six_points, cells));
  };
  EXPECT_THAT(numbers_of(file("POLYDATA",
                              "TRIANGLE_STRIPS 1 5\n4 0 1 2 3\nPOLYGONS 2 6\n0\n4 2 3 5 4\n"
                              "LINES 2 6\n2 0 1\n2 1 2\nVERTICES 1 2\n1 0\n")),
              ElementsAre(5, 5, 4, 4));
  EXPECT_THAT(numbers_of(file("POLYDATA",
                              "LINES 2 2\nOFFSETS int\n0 2\nCONNECTIVITY int\n0 1\n"
                              "POLYGONS 2 3\nOFFSETS int\n0 3\nCONNECTIVITY int\n0 1 2\n")),
              ElementsAre(1));
  // A line, a pixel, an empty cell and a triangle.
  EXPECT_THAT(numbers_of(file("UNSTRUCTURED_GRID",
                              "CELLS 4 13\n2 0 1\n4 0 1 2 3\n0\n3 2 3 4\nCELL_TYPES 4\n3 8 0 5\n")),
              ElementsAre(1, 1, 3));
}

TEST_F(SourceFaces, RunThroughTheVtpPiecesSectionBySection) {
  const auto piece = [](int z, std::string_view lines) {
    const auto array = [](std::string_view name, std::string_view values) {
      return fmt::format(R"(<DataArray type="Int32" Name="{}">{}</DataArray>)", name, values);
    };
    return fmt::format(
        R"(<Piece NumberOfPoints="5" NumberOfLines="{}" NumberOfPolys="1" NumberOfStrips="1">)"
        "<Points>{}</Points><Polys>{}</Polys><Strips>{}</Strips></Piece>",
        lines, array("Points", fmt::format("0 0 {0} 1 0 {0} 0 1 {0} 1 1 {0} 0 2 {0}", z)),
        array("connectivity", "2 3 4") + array("offsets", "3"),
        array("connectivity", "0 1 2 3") + array("offsets", "4"));
  };
  const auto file = [&](std::string_view lines) {
    return fmt::format(R"(<VTKFile type="PolyData"><PolyData>{}{}</PolyData></VTKFile>)",
                       piece(0, "1"), piece(1, lines));
  };
  EXPECT_THAT(numbers_of(read(file("2"))), ElementsAre(3, 5, 5, 4, 6, 6));
  EXPECT_THAT(refusal(file("9000000000")), ::testing::HasSubstr("limit"));
}

TEST_F(SourceFaces, CountTheTrianglesThatAGltfDraws) {
  const std::string buffer = packed_rows<float>(dart_points) +
                             packed_rows<std::uint8_t>(Rows{{0, 1, 3, 3, 4, 4, 5, 7}}) +
                             std::string(28, '\0');
  std::string text = gltf(R"({"mesh": 0, "children": [1]}, {"mesh": 0, "translation": [0, 0, 9]})",
                          "data:;base64," + base64(buffer));
  text = replaced(text, R"("indices": 1)", R"("indices": 1, "mode": 5)");
  text = replaced(text, R"("count": 36)", R"("count": 8)");
  EXPECT_THAT(numbers_of(read(text)), ElementsAre(0, 5, 6, 11));
}

/// A torus as shuffled loose triangles, some of them split, flipped, repeated or collapsed.
MeshArrays damaged_torus(std::mt19937& random) {
  const MeshArrays torus = torus_mesh(16, 10);
  std::vector<math::Triangle> triangles;
  for (const Face& face : torus.faces) {
    auto t = math::Triangle::of(torus.vertices, face);
    if (random() % 8 == 0) {
      const math::Vec3d middle = t.a + (t.b - t.a) * 0.4;
      if (random() % 2 == 0) triangles.push_back({t.a, t.b, t.a});
      triangles.push_back({t.a, middle, t.c});
      t.a = middle;
    }
    if (random() % 10 == 0) triangles.push_back({t.b, t.c, t.a});
    if (random() % 10 == 0) triangles.push_back({t.b, t.a, t.c});
    if (random() % 5 == 0) std::swap(t.a, t.b);
    triangles.push_back(t);
  }
  std::ranges::shuffle(triangles, random);
  std::uniform_real_distribution jitter(-1e-7, 1e-7);
  MeshArrays soup;
  for (const math::Triangle& t : triangles) {
    const auto first = static_cast<std::uint32_t>(soup.vertices.size());
    for (const auto& p : {t.a, t.b, t.c}) soup.vertices.push_back({p.x + jitter(random), p.y, p.z});
    soup.faces.push_back({first, first + 1, t.area() > 1e-12 ? first + 2 : first});
  }
  return soup;
}

TEST_F(SourceFaces, AreTheLowestFaceUnderEachRepairedTriangle) {
  std::map<std::string, std::int64_t> repairs;
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const MeshArrays given = damaged_torus(random);
    const Mesh mesh = Mesh::from_arrays(given);
    for (const auto& [kind, count] : mesh.info().repairs) repairs[kind] += count;
    ASSERT_EQ(mesh.source_faces().size(), mesh.faces().size());
    for (std::size_t f = 0; f < mesh.faces().size(); ++f) {
      const math::Vec3d centroid = math::Triangle::of(mesh.vertices(), mesh.faces()[f]).centroid();
      const auto lowest = std::ranges::find_if(given.faces, [&](const Face& face) {
        return lies_on(centroid, math::Triangle::of(given.vertices, face), 1e-6);
      });
      ASSERT_EQ(mesh.source_faces()[f], lowest - given.faces.begin()) << seed << ' ' << f;
    }
    EXPECT_THAT(numbers_of(Mesh::from_arrays(given, {.repair = false})), IsEmpty());
  }
  EXPECT_EQ(repairs.size(), 5);  // Every kind of repair took part, but for buried faces.
}

TEST_F(SourceFaces, SurviveSolidsThatShareFaces) {
  const MeshArrays pair = joined(box_mesh(), placed(box_mesh(), 1, {1, 0, 0}));
  // The wall between the two boxes is faces 2, 3, 12 and 13.
  EXPECT_THAT(numbers_of(Mesh::from_arrays(pair)),
              ElementsAre(0, 1, 4, 5, 6, 7, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23));

  const Mesh bar = Mesh::from_arrays(pair);
  const MeshArrays one{{bar.vertices().begin(), bar.vertices().end()},
                       {bar.faces().begin(), bar.faces().end()}};
  const MeshArrays overlapping = joined(one, placed(one, 1, {1, 0, 0}));
  const Mesh mesh = Mesh::from_arrays(overlapping);
  ASSERT_EQ(mesh.faces().size(), 40);
  EXPECT_THAT(numbers_of(mesh), IsEmpty());
  for (std::size_t f = 0; f < 40; ++f) {
    EXPECT_TRUE(lies_on(math::Triangle::of(mesh.vertices(), mesh.faces()[f]).centroid(),
                        math::Triangle::of(overlapping.vertices, overlapping.faces[f]), 1e-12));
  }
}

TEST_F(SourceFaces, AreRestoredWhenARepairIsTakenBack) {
  // Face 0 is flat, and the closed mesh would not close again without it.
  const Mesh mesh = Mesh::from_arrays(
      {.vertices = {{0, 0, 0}, {1, 0, 0}, {1e-17, 0, 0}, {0, 1, 0}, {0, 0, 1}},
       .faces = {{0, 1, 2}, {0, 3, 1}, {2, 1, 4}, {0, 2, 4}, {0, 4, 3}, {1, 3, 4}}});
  EXPECT_EQ(mesh.faces().size(), 6);
  EXPECT_THAT(numbers_of(mesh), IsEmpty());
}

TEST_F(SourceFaces, MayBeGiven) {
  const auto with = [](std::vector<std::int32_t> numbers) {
    return numbers_of(Mesh::from_arrays({.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}},
                                         .faces = {{0, 1, 2}, {1, 3, 2}, {1, 2, 0}},
                                         .source_faces = std::move(numbers)}));
  };
  EXPECT_THAT(with({9, -1, 4}), ElementsAre(4, -1));
  EXPECT_THAT(with({-1, 7, 8}), ElementsAre(8, 7));
  EXPECT_THAT(with({0, 1, 2}), IsEmpty());
  EXPECT_ERROR(with({0, 1}), InvalidInput, "source_faces has 2 entries for 3 faces");
  EXPECT_ERROR(with({0, -2, 1}), InvalidInput, "source_faces holds -2");
}

}  // namespace
}  // namespace headrace::test
