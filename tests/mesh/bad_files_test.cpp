#include <stdexcept>

#include "headrace/runtime.hpp"
#include "mesh/files.hpp"

namespace headrace::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using BadFiles = Files;

std::string repeated(std::string_view text, std::size_t times) {
  std::string out;
  for (std::size_t i = 0; i < times; ++i) out += text;
  return out;
}

TEST_F(BadFiles, ThatCannotBeReadAreFileErrors) {
  EXPECT_ERROR(Mesh::from_file(folder / "absent.stl"), FileError, "No such file");
  EXPECT_ERROR(Mesh::from_file(folder), FileError, "Is a directory");
}

TEST_F(BadFiles, AreNamedForWhatTheyAre) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"\n<!DOCTYPE html><html>solid</html>", "web page"},
      {"ISO-10303-21;\nHEADER;\n", "STEP"},
      {"PK\3\4" + std::string(200, '\0'), "ZIP"},
      {"*HEADING\n*NODE\n1, 0, 0, 0\n2, 1, 0, 0\n", "Abaqus"},
      {"$ wing\nBEGIN BULK\n", "Nastran"},
      {"NDIME= 3\nNPOIN= 1\n0 0 0\n", "SU2"},
      {"VARIABLES = X, Y, Z\nZONE NODES = 1\n0 0 0\n", "Tecplot"},
      {"    -1\n  2411\n 1 1 1 11\n 0.0 0.0 0.0\n 2 1 1 11\n 1.0 0.0 0.0\n", "UNV"},
      {"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n2\n1 0 0 0\n2 1 0 0\n", "Gmsh"},
      {"$NOD\n2\n1 0 0 0\n2 1 0 0\n", "Gmsh"},
      {"<?xml version=\"1.0\"?>\n<Xdmf><DataItem>\n0 0 0\n1 0 0\n0 1 0\n", "XDMF"},
      {"x,y,z\n1,2,3\n4,5,6\n", "point cloud"},
      {listed(dart_points, "v "), "point cloud"},
      {"# vtk DataFile Version 2.0\nct\nASCII\nDATASET STRUCTURED_POINTS\n", "volume grid"},
      {replaced(legacy_vtk(false, false, true), "7 7 9", "99 7 9"), "cell type 99"},
      {R"(<VTKFile type="ImageData"></VTKFile>)", "volume grid"},
      {R"({"message": "Not Found"})", "not glTF"},
      {R"({"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_draco_mesh_compression"]})",
       "without mesh compression"},
      {"solid a\nendsolid a\n", "no faces"},
      {"Dear \x1B[31mcolleague", "starts with 'Dear \\u001b[31m"},
  };
  for (const auto& [bytes, cause] : cases) {
    EXPECT_THAT(refusal(bytes, "part.dat"), AllOf(HasSubstr("part.dat"), HasSubstr(cause)));
  }
  const std::string byu = "1 3 1 3\n1 1\n0 0 0 1 0 0\n0 1 0\n1 2 -3\n";
  EXPECT_THAT(refusal(byu, "part.byu"), HasSubstr("BYU"));
  EXPECT_THAT(refusal(byu, "part.dat"), testing::Not(HasSubstr("point cloud")));
}

TEST_F(BadFiles, AControlCodeDoesNotMakeTextBinary) {
  for (const char code : {'\0', '\a'}) {
    EXPECT_NEAR(read(std::string("# a") + code + "b\n" + obj(), "a.obj").info().volume.value_or(0),
                dart_volume, 1e-9);
  }
  EXPECT_NEAR(read("o \a\n" + obj(), "a.dat").info().volume.value_or(0), dart_volume, 1e-9);
}

TEST_F(BadFiles, ErrorsGiveThePlace) {
  const auto expect = [&](const std::string& bytes, const char* place, const char* cause) {
    EXPECT_THAT(refusal(bytes), AllOf(HasSubstr(place), HasSubstr(cause)));
  };
  expect(replaced(ascii_stl(), "6.5", "NaN"), "line 5:", "finite");
  expect(replaced(ascii_stl(), "6.5", "six"), "line 5:", "'six'");
  expect(replaced(obj(), "6.5", "1e999"), "line 4:", "finite");
  expect(obj() + "f 1 2 9\n", "line 15:", "vertex 9");
  expect(obj() + "f 1 2 -9\n", "line 15:", "out of range");
  expect(replaced(off(), "0.25 2 0.25", "0.25 2"), "line 5:", "fewer values");
  expect(replaced(ascii_ply(), "4 3 0 4 7", "4 3 0 4 8"), "line 24:", "index 8");
  expect(replaced(binary_stl(), packed<float>(6.5), packed<float>(INFINITY)),
         "byte 134:", "finite");
  expect(replaced(xml_vtk("ascii"), "20 24", "20 25"), "line ", "should have 25");
  expect(replaced(gltf(), R"("count": 8)", R"("count": 80)"), "accessors[0]", "cut short");
  std::string damaged = compressed(binary_ply(false), "gzip");
  damaged[damaged.size() - 6] ^= 1;
  expect(damaged, "byte ", "gzip data is damaged");
}

TEST_F(BadFiles, ACutNeverPassesUnnoticed) {
  for (const Form& form : all_forms()) {
    for (std::size_t size = 0; size < form.bytes.size(); size += form.is_text ? 3 : 11) {
      const std::string kept = form.bytes.substr(0, size);
      // Nothing tells these from a whole file with fewer faces.
      if (form.name.ends_with("obj") && kept.ends_with('\n')) continue;
      if (kept.find("endsolid") != std::string::npos && kept.find("solid wall") == kept.npos)
        continue;
      try {
        const Mesh mesh = read(kept, form.name);
        if (!mesh.warnings().empty()) continue;
        EXPECT_NEAR(mesh.info().volume.value_or(0), dart_volume, 1e-9) << form.name << size;
      } catch (const InvalidInput& error) {
        EXPECT_THAT(error.what(), HasSubstr(form.name));
      }
    }
  }
}

TEST_F(BadFiles, SignsOfACutAreWarnings) {
  for (const std::string& text :
       {replaced(ascii_stl(), "endsolid wall\n", ""), obj() + "v 0 0 9\n",
        listed(dart_points, "v ") + "f 1 2 3\n", listed(dart_points, "v ") + "f 1 2 8"}) {
    EXPECT_THAT(read(text).warnings(), ElementsAre(HasSubstr("may have been cut short")));
  }
}

TEST_F(BadFiles, ClaimsAreNotBelieved) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {binary_stl("", 4'000'000'000), "holds 12"},
      {compressed(binary_stl("", 4'000'000'000) + std::string(99'999, 'x'), "gzip"), "limit"},
      {compressed(binary_stl("", 200'000'000), "gzip"), "cut short"},
      {replaced(binary_ply(false), "face 6", "face 9000000000"), "limit"},
      {replaced(binary_ply(false), "face 6", "face 200000000"), "cut short"},
      {replaced(off(), "8 6", "8 9000000000"), "limit"},
      {replaced(legacy_vtk(true, true), "POINTS 8", "POINTS 900000000"), "cut short"},
      {replaced(xml_vtk("raw"), "Polys=\"6", "Polys=\"9000000000"), "limit"},
      {replaced(xml_vtk("raw", "ZLib"), packed<int>(3) + packed<int>(64),
                packed<int>(3) + packed<int>(2'000'000'000)),
       "bomb"},
      {replaced(gltf(), R"("count": 8)", R"("count": 900000000)"), "bomb"},
  };
  for (const auto& [bytes, cause] : cases) EXPECT_THAT(refusal(bytes, "a.stl"), HasSubstr(cause));
}

TEST_F(BadFiles, AGzipBombIsStopped) {
  const std::string comments =
      compressed(repeated('#' + std::string(1022, 'x') + '\n', 1024), "gzip");
  EXPECT_THAT(refusal(compressed(obj(), "gzip") + repeated(comments, 5000)), HasSubstr("bomb"));
}

TEST_F(BadFiles, NestingIsLimited) {
  EXPECT_THAT(refusal(R"(<VTKFile type="PolyData">)" + repeated("<a>", 100'000)),
              HasSubstr("nested"));
  EXPECT_THAT(refusal(R"({"a":)" + repeated("[", 100'000)), HasSubstr("nested"));
  EXPECT_THAT(refusal(R"(<!DOCTYPE a [<!ENTITY b "c">]><VTKFile/>)"), HasSubstr("entities"));
  std::string chain;
  for (int i = 1; i < 1000; ++i) chain += fmt::format(R"({{"children": [{}]}}, )", i);
  EXPECT_THAT(refusal(gltf(chain + R"({"mesh": 0})")), HasSubstr("nested"));
  EXPECT_THAT(refusal(gltf(R"({"children": [0]})")), HasSubstr("own ancestor"));
  EXPECT_THAT(refusal(gltf(R"({"children": [1, 1]}, {"mesh": 0})")), HasSubstr("two parents"));
}

TEST_F(BadFiles, GltfStaysWithinItsFolder) {
  const auto outside = written(gltf_buffer(), "outside.bin");
  std::filesystem::create_directory(folder / "model");
  std::filesystem::create_symlink(outside, folder / "model/link.bin");
  for (const std::string& uri : std::vector<std::string>{
           "../outside.bin", "%2e%2e/outside.bin", R"(..\\outside.bin)", "a/../../outside.bin",
           "link.bin", outside.string(), "file://" + outside.string()}) {
    EXPECT_THAT(refusal(gltf(R"({"mesh": 0})", uri), "model/a.gltf"), HasSubstr("own folder"));
  }
}

TEST_F(BadFiles, ThatFuzzingFoundAreRestoredAsTheyWereRead) {
  for (const char* text :
       {"OFF\n8 3 0\n-4.25 0.5 0.25\n0.25 1.78e-307 1.77e-307\n1.788e-307 1.773e-307 "
        "1.77e-307\n1.77e-307 1.79e-307 3.47e-105\n4.58e-305 1.773e-307 1.775e-307\n1.77e-307 "
        "1.78e-307 1.775e-307\n1.788e-307 1.773e-307 1.775e-307\n1.15e-304 3.48e-310 3.47e-310\n4 "
        "0 3 2 1\n4 4 5 6 7\n4 0 1 5 4\n",
        "OFF\n8 2 0\n-4.2613525390625 0.5 -16777216.0\n0.25 2.0000147819519043 "
        "1.793662034335766e-43\n2.00927734375 0.5 0.25\n0.2500009834766388 6.5 0.25\n0.75 0.25 "
        "2.0\n0.750579833984375 4.75 0.5000009536743164\n0.7500075101852417 0.25 "
        "6.5\n0.7500152587890625 15032403968.0 416.0001220703125\n5 6 7 0 4 0\n5 4 4 0 1 2\n"}) {
    const Mesh mesh = read(text);
    EXPECT_EQ(to_json(Mesh::deserialize(mesh.serialize()).info()), to_json(mesh.info()));
  }
}

TEST_F(BadFiles, ReadingCanBeCancelled) {
  const Watcher watcher([](std::string_view, double) { throw std::runtime_error("stop"); });
  for (const Form& form : all_forms()) EXPECT_ERROR(read(form.bytes), std::runtime_error, "stop");
}

}  // namespace
}  // namespace headrace::test
