#include <array>

#include "readers/formats.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view tessellate =
    "export a mesh, such as STL, from the CAD program, FreeCAD or Gmsh";
constexpr std::string_view convert = "convert it to STL, OBJ, PLY or glTF, as Blender can";
constexpr std::string_view unpack = "unpack it first, as only gzip is read directly";
constexpr std::string_view extract = "extract its surface, as ParaView can, and save that as .vtp";
constexpr std::string_view reconstruct = "reconstruct a surface from it, as MeshLab can";
constexpr std::string_view solver_deck = "export its surface as STL from the preprocessor";
constexpr std::string_view wrong_file = "check that the path names the mesh";

struct Signature {
  /// Where `bytes` must stand, or `anywhere` in the head of a text file, in any letter case.
  std::size_t offset;
  std::string_view bytes;
  Foreign kind;
};

constexpr std::size_t anywhere = npos;
constexpr Foreign web_page{"an HTML web page",
                           "download the raw file, not the page that shows or guards it"};
constexpr Foreign tecplot{"a Tecplot data set", extract};

constexpr auto signatures = std::to_array<Signature>({
    {0, "version https://git-lfs", {"a Git LFS pointer", "run 'git lfs pull' to fetch the mesh"}},
    {0, "/annex/objects/", {"a git-annex pointer", "run 'git annex get' to fetch the mesh"}},
    {0, "ISO-10303-", {"a STEP CAD model", tessellate}},
    {72, "S      1", {"an IGES CAD model", tessellate}},
    {72, "S0000001", {"an IGES CAD model", tessellate}},
    {0, "DBRep_DrawableShape", {"an Open CASCADE BREP model", tessellate}},
    {0, "CASCADE Topology", {"an Open CASCADE BREP model", tessellate}},
    {0, "**ABCDEFGHIJKLMNOP", {"a Parasolid CAD model", tessellate}},
    {0, "3D Geometry File Format", {"a Rhino model", tessellate}},
    {0, "AC10", {"an AutoCAD drawing", tessellate}},
    {0, "\xD0\xCF\x11\xE0", {"a CAD or office document", tessellate}},
    {0, "Kaydara FBX", {"an FBX scene", convert}},
    {0, "; FBX", {"an FBX scene", convert}},
    {0, "BLENDER-v", {"a Blender project", convert}},
    {0, "BLENDER_v", {"a Blender project", convert}},
    {0, "#usda", {"a USD scene", convert}},
    {0, "PXR-USDC", {"a USD scene", convert}},
    {0, "#VRML", {"a VRML scene", convert}},
    {0, "DRACO", {"a Draco-compressed mesh", convert}},
    {0, "PK\3\4", {"a ZIP archive, or a 3MF or USDZ file", "unpack it, or export it as STL"}},
    {0, "\x1F\x8B\x08", {"gzipped more than once", unpack}},
    {0, "\xFD\x37zXZ", {"an xz archive", unpack}},
    {4, "1AY&SY", {"a bzip2 archive", unpack}},
    {0, "\x28\xB5\x2F\xFD", {"a Zstandard archive", unpack}},
    {0, "7z\xBC\xAF", {"a 7-Zip archive", unpack}},
    {0, "Rar!\x1A", {"a RAR archive", unpack}},
    {257, "ustar", {"a tar archive", unpack}},
    {0, "$MeshFormat", {"a Gmsh mesh", "save its surface from Gmsh as STL or legacy VTK"}},
    {0, "MeshVersionFormatted", {"a Medit volume mesh", extract}},
    {0, "NDIME=", {"an SU2 mesh", extract}},
    {0, "#!TDV", tecplot},
    {0, "\x89HDF", {"an HDF5 file, such as a CGNS or Exodus volume grid", extract}},
    {0, "NRRD000", {"an NRRD volume grid", extract}},
    {0, " BDV\0"sv, {"an OpenVDB volume grid", extract}},
    {128, "DICM", {"a DICOM volume grid", extract}},
    {344, "n+1\0"sv, {"a NIfTI volume grid", extract}},
    {0, "LASF", {"a LAS point cloud", reconstruct}},
    {0, "# .PCD", {"a PCD point cloud", reconstruct}},
    {0, "ASTM-E57", {"an E57 point cloud", reconstruct}},
    {0, "\x93NUMPY", {"a NumPy array", "load it, and pass vertices and faces as arrays"}},
    {0, "\x89PNG", {"a PNG picture", wrong_file}},
    {0, "\xFF\xD8\xFF", {"a JPEG picture", wrong_file}},
    {0, "%PDF-", {"a PDF document", wrong_file}},
    {0, "\0\5\x16\7"sv, {"the '._' metadata that macOS keeps beside a file", wrong_file}},
    {anywhere, "<!doctype html", web_page},
    {anywhere, "<html", web_page},
    {anywhere, "<body", web_page},
    {anywhere, "<error>", {"a server's error message", "download the mesh again"}},
    {anywhere, "<collada", {"a COLLADA scene", convert}},
    {anywhere, "<x3d", {"an X3D scene", convert}},
    {anywhere, "<amf", {"an AMF model", convert}},
    {anywhere, "\nnewmtl ", {"an OBJ material library", "give the .obj file that uses it"}},
    {anywhere, "foamfile", {"an OpenFOAM file", extract}},
    {anywhere, "\n*node", {"an Abaqus or LS-DYNA input file", solver_deck}},
    {anywhere, "\nbegin bulk", {"a Nastran input file", solver_deck}},
    {anywhere, "\nzone ", tecplot},
});

}  // namespace

std::optional<Foreign> foreign_file(std::string_view head) {
  const bool is_text = head.find('\0') == npos;
  for (const auto& [offset, bytes, kind] : signatures) {
    if (offset == anywhere ? is_text && find_word(head, bytes) != npos
                           : offset < head.size() && head.substr(offset).starts_with(bytes)) {
      return kind;
    }
  }
  return std::nullopt;
}

}  // namespace headrace::readers
