// Gives bytes to one reader, named by HEADRACE_FUZZ_TARGET, and checks the mesh that comes of them.

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <zlib.h>

#include "headrace/errors.hpp"
#include "mesh/edges.hpp"
#include "mesh/read/formats.hpp"
#include "mesh/read/read.hpp"
#include "mesh/text.hpp"

namespace {

using namespace headrace;
using namespace headrace::mesh;

constexpr std::string_view target = HEADRACE_FUZZ_TARGET;
/// Holds no file, so a glTF can make us read none.
constexpr std::string_view empty_folder = HEADRACE_FUZZ_FOLDER;

void require(bool holds) {
  if (!holds) std::abort();
}

Draft read(std::string_view bytes) {
  if (target == "any") {
    return read_stream(memory_stream(bytes), std::filesystem::path(empty_folder) / "mesh");
  }
  Input input(memory_stream(bytes), "mesh");
  Builder builder(input);
  const bool is_text = bytes.find('\0') == std::string_view::npos;
  if (target == "stl") (is_text ? read_ascii_stl : read_binary_stl)(input, builder);
  if (target == "obj") read_obj(input, builder);
  if (target == "ply") read_ply(input, builder);
  if (target == "off") read_off(input, builder);
  if (target == "vtk") read_legacy_vtk(input, builder);
  if (target == "vtp") read_xml_vtk(input, builder);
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
  require(info.closed == EdgeTable(mesh.faces(), mesh.vertices().size()).balanced());
  for (const std::string& part : info.parts) require(to_utf8(part) == part);
  require(to_json(Mesh::deserialize(mesh.serialize()).info()) == to_json(info));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<Mesh> mesh;
  try {
    mesh = mesh_from({reinterpret_cast<const char*>(data), size});
  } catch (const InvalidInput& error) {
    require(printable(error.what()) == error.what());
  } catch (const FileError&) {
    require(target == "gltf" || target == "any");
  }
  if (mesh) check(*mesh);
  return 0;
}
