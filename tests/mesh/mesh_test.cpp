#include "headrace/mesh.hpp"

#include <algorithm>
#include <cmath>

#include "headrace/errors.hpp"
#include "mesh/mesh_data.hpp"
#include "support/expect_error.hpp"
#include "support/solids.hpp"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

TEST(Mesh, MeasuresAtAnyScaleAndPlace) {
  for (const double scale : {0x1p-150, 0x1p-20, 1.0, 0x1p150}) {
    for (const double offset : {0.0, 0x1p40}) {
      const MeshInfo info = Mesh::from_arrays(placed(box_mesh({}, {1, 2, 3}), scale,
                                                     {offset * scale, 0, -offset * scale}))
                                .info();
      EXPECT_DOUBLE_EQ(info.area, 22 * scale * scale);
      EXPECT_DOUBLE_EQ(info.volume.value_or(0), 6 * std::pow(scale, 3));
    }
  }
}

TEST(Mesh, KeepsSoundArraysAsTheyAre) {
  const MeshArrays given = torus_mesh(40, 20, 0.1);
  const Mesh mesh = Mesh::from_arrays(given);
  EXPECT_TRUE(std::ranges::equal(mesh.vertices(), given.vertices));
  EXPECT_TRUE(std::ranges::equal(mesh.faces(), given.faces));
  EXPECT_TRUE(mesh.warnings().empty());
}

TEST(Mesh, JoinsEqualVerticesAndDropsUnusedOnes) {
  const Mesh mesh = Mesh::from_arrays(
      {.vertices = {{0, 0, 0}, {9, 9, 9}, {1, 0, 0}, {0, 1, 0}, {-0.0, 1, 0}, {1, 1, 0}},
       .faces = {{0, 2, 3}, {2, 5, 4}}});
  EXPECT_THAT(mesh.faces(), ElementsAre(Face{0, 1, 2}, Face{1, 3, 2}));
  EXPECT_EQ(mesh.info().bounds, (Bounds{{0, 0, 0}, {1, 1, 0}}));
  EXPECT_TRUE(mesh.info().repairs.empty());
  EXPECT_FALSE(mesh.info().closed);
}

TEST(Mesh, RefusesBadArrays) {
  const auto with = [](auto change) {
    MeshArrays arrays = box_mesh();
    change(arrays);
    return Mesh::from_arrays(arrays);
  };
  EXPECT_ERROR(Mesh::from_arrays({}), InvalidInput, "no faces");
  EXPECT_ERROR(with([](auto& m) { m.vertices[3][1] = NAN; }), InvalidInput, "vertex 3");
  EXPECT_ERROR(with([](auto& m) { m.faces[5][2] = 8; }), InvalidInput, "face 5 has index 8");
  EXPECT_ERROR(with([](auto& m) { m.face_parts.pop_back(); }), InvalidInput, "11 entries");
  EXPECT_ERROR(with([](auto& m) { m.parts.pop_back(); }), InvalidInput, "part 5");
  EXPECT_ERROR(with([](auto& m) { m.faces.assign(12, {0, 1, 1}); }), InvalidInput, "no area");
}

MeshArrays damaged_triangle() {
  return {.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 0.5, 0}},
          .faces = {{0, 1, 2}, {1, 2, 0}},
          .parts = {"a\"\\\x1B\xC2\x9Bé"},
          .face_parts = {0, 0}};
}

TEST(Mesh, JsonEscapesNames) {
  EXPECT_EQ(to_json(Mesh::from_arrays(damaged_triangle()).info()),
            R"({"triangles":1,"vertices":3,"area":0.25,"volume":null,"closed":false,)"
            R"("parts":["a\"\\\u001b\u009bé"],)"
            R"("bounds":{"x":[0.0,1.0],"y":[0.0,0.5],"z":[0.0,0.0]},)"
            R"("repairs":{"duplicate_faces":1}})");
}

TEST(Mesh, StoredBytesGiveItBack) {
  for (const bool repair : {true, false}) {
    const Mesh mesh = Mesh::from_arrays(damaged_triangle(), {.repair = repair});
    const Mesh copy = Mesh::deserialize(mesh.serialize());
    EXPECT_EQ(copy.info().triangles, repair ? 1 : 2);
    EXPECT_EQ(to_json(copy.info()), to_json(mesh.info()));
    EXPECT_THAT(copy.warnings(), ElementsAreArray(mesh.warnings()));
    EXPECT_EQ(copy.serialize(), mesh.serialize());
  }
}

std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

/// Checks `stored` against a mesh of two triangles, and gives the source faces that it opens with.
std::vector<int> check_version_1(const Face& second, const std::string& stored) {
  const Mesh mesh = Mesh::from_arrays({.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 0.5, 0}, {1, 1, 0}},
                                       .faces = {{0, 1, 2}, second},
                                       .parts = {"a"},
                                       .face_parts = {0, 0},
                                       .source_faces = {7, 5}});
  EXPECT_EQ(mesh::geometry_bytes(mesh), stored);
  EXPECT_THAT(Mesh::deserialize(mesh.serialize()).source_faces(), ::testing::Contains(5));
  const Mesh opened = Mesh::deserialize(stored);
  EXPECT_EQ(mesh::geometry_bytes(Mesh::deserialize(opened.serialize())), stored);
  return {opened.source_faces().begin(), opened.source_faces().end()};
}

TEST(Mesh, Version1KeepsItsBytesAndStillOpens) {
  const std::string with_duplicate = from_hex(
      "48524d4553480d0a010000000300000000000000000000000000000000000000000000000000000000000000"
      "000000000000f03f000000000000000000000000000000000000000000000000000000000000e03f00000000"
      "0000000001000000000000000000000001000000020000000100000000000000000000000100000000000000"
      "01000000000000006101000000000000000f000000000000006475706c69636174655f666163657301000000"
      "000000000100000000000000010000000000000038000000000000006d657368206172726179733a20726570"
      "616972656420746865206d6573683a2064726f707065642031206475706c696361746520666163659fcd5dfc");
  const std::string with_flip = from_hex(
      "48524d4553480d0a010000000400000000000000000000000000000000000000000000000000000000000000"
      "000000000000f03f000000000000000000000000000000000000000000000000000000000000e03f00000000"
      "00000000000000000000f03f000000000000f03f000000000000000002000000000000000000000002000000"
      "0100000001000000020000000300000002000000000000000000000000000000010000000000000001000000"
      "000000006101000000000000000d00000000000000666c69707065645f666163657301000000000000000100"
      "00000000000001000000000000002e000000000000006d657368206172726179733a20726570616972656420"
      "746865206d6573683a20666c69707065642031206661636554676fab");
  EXPECT_THAT(check_version_1({1, 2, 0}, with_duplicate), ElementsAre(-1));
  EXPECT_THAT(check_version_1({1, 2, 3}, with_flip), ElementsAre());
}

TEST(Mesh, DamagedStoredBytesAreRefused) {
  const std::string bytes = Mesh::from_arrays(damaged_triangle()).serialize();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 0x10;
    EXPECT_THROW(Mesh::deserialize(changed), InvalidInput);
    EXPECT_THROW(Mesh::deserialize(bytes.substr(0, i)), InvalidInput);
  }
}

}  // namespace
}  // namespace headrace::test
