// Gives bytes to one reader, named by the program, and checks the mesh that comes of them.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <zlib.h>

#include "base/text.hpp"
#include "headrace/errors.hpp"
#include "mesh/edges.hpp"
#include "mesh/mesh_data.hpp"
#include "readers/formats.hpp"
#include "readers/read.hpp"

namespace {

using namespace headrace;
using namespace headrace::readers;

std::string target;
/// Holds no file, so a glTF or an index can make us read none.
std::filesystem::path empty_folder;

void require(bool holds) {
  if (!holds) std::abort();
}

mesh::Draft read(std::string_view bytes) {
  if (target == "any") {
    return read_stream(memory_stream(bytes), empty_folder / "mesh");
  }
  Input input(memory_stream(bytes), "mesh");
  Builder builder(input);
  const bool is_text = bytes.find('\0') == std::string_view::npos;
  if (target == "stl") (is_text ? read_ascii_stl : read_binary_stl)(input, builder, empty_folder);
  if (target == "obj") read_obj(input, builder, empty_folder);
  if (target == "ply") read_ply(input, builder, empty_folder);
  if (target == "off") read_off(input, builder, empty_folder);
  if (target == "vtk" || target == "vtp") read_vtk(input, builder, empty_folder);
  if (target == "gltf") read_gltf(input, builder, empty_folder);
  return std::move(builder).finish();
}

Mesh mesh_from(std::string_view bytes) {
  if (target != "stored") return Mesh::from_arrays(read(bytes).arrays);
  // With a wrong checksum, no input would get far.
  const std::uint32_t sum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return Mesh::deserialize(std::string(bytes).append(reinterpret_cast<const char*>(&sum), 4));
}

void check(const Mesh& mesh) {
  const MeshInfo& info = mesh.info();
  require(std::isfinite(info.area) && std::isfinite(info.volume.value_or(0)));
  bool balanced = true;
  mesh::EdgeTable(mesh.faces(), mesh.vertices().size()).for_each([&](const mesh::Edge& edge) {
    balanced &= edge.balance() == 0;
  });
  // A two-sided sheet is kept as one side, and still counts as closed.
  require(info.closed == balanced ||
          (info.closed && std::ranges::count(mesh.data().kinds, mesh::FaceKind::sheet) > 0));
  for (const std::string& part : info.parts) require(to_utf8(part) == part);
  const Mesh copy = Mesh::deserialize(mesh.serialize());
  require(copy.serialize() == mesh.serialize() && copy.info().closed == info.closed);
  require(copy.info().area == info.area && copy.info().volume == info.volume);
  require(std::ranges::equal(copy.source_faces(), mesh.source_faces()));
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
  const std::filesystem::path program = (*arguments)[0];
  target = program.filename().string().substr(std::string_view("fuzz_").size());
  empty_folder = program.parent_path() / "empty";
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<Mesh> mesh;
  try {
    mesh = mesh_from({reinterpret_cast<const char*>(data), size});
  } catch (const InvalidInput& error) {
    require(printable(error.what()) == error.what());
  } catch (const FileError&) {
    require(target == "gltf" || target == "any" || target == "vtk" || target == "vtp");
  }
  if (mesh) check(*mesh);
  return 0;
}
