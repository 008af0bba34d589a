#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "mesh/limits.hpp"
#include "readers/formats.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t head_bytes = 16384;

/// A kind of file that is mistaken for a mesh that we read.
struct Foreign {
  std::string_view name;
  std::string_view advice;
};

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
constexpr Foreign gmsh{"a Gmsh mesh", "save its surface from Gmsh as STL or legacy VTK"};
constexpr Foreign universal{"an I-DEAS universal (UNV) file", solver_deck};
constexpr Foreign xdmf{"an XDMF data set", extract};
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
    {0, "$MeshFormat", gmsh},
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
    {anywhere, "zonetype", tecplot},
    {anywhere, "datapacking", tecplot},
    {anywhere, "f=fe", tecplot},
    {anywhere, "$meshformat", gmsh},
    {anywhere, "$nod", gmsh},
    {anywhere, "<xdmf", xdmf},
    {0, "    -1\n", universal},
    {0, "    -1\r", universal},
});

bool holds(std::string_view text, std::string_view lower) { return find_word(text, lower) != npos; }

/// Recognises a foreign file by its first few thousand bytes.
std::optional<Foreign> foreign_file(std::string_view head) {
  const bool is_text = head.find('\0') == npos;
  for (const auto& [offset, bytes, kind] : signatures) {
    if (offset == anywhere ? is_text && holds(head, bytes)
                           : offset < head.size() && head.substr(offset).starts_with(bytes)) {
      return kind;
    }
  }
  return std::nullopt;
}

/// For the formats that may start with nothing but numbers.
std::optional<Foreign> foreign_extension(std::string_view extension) {
  if (is_one_of(extension, ".unv .uff")) return universal;
  if (is_one_of(extension, ".byu .g"))
    return Foreign{"a Movie.BYU mesh", "open it in ParaView, and save it as .vtp"};
  if (is_one_of(extension, ".tec .plt")) return tecplot;
  return std::nullopt;
}

/// A binary STL has a low byte in its count, or in the attributes of its facets.
bool looks_binary(std::string_view head) {
  const bool padded = head.size() > 2 * stl_header_bytes && head.back() == '\0';
  if (padded) head = head.substr(0, std::max(head.find_last_not_of('\0') + 1, stl_header_bytes));
  return std::any_of(head.begin(), head.end(),
                     [](char c) { return static_cast<unsigned char>(c) < '\t'; });
}

/// The text from its first word that is not in a comment.
std::string_view past_comments(std::string_view text) {
  text = Words(text).rest();
  while (text.starts_with('#')) {
    text = Words(text.substr(std::min(text.find_first_of("\r\n"), text.size()))).rest();
  }
  return text;
}

bool is_off_keyword(std::string_view word) {
  const std::size_t at = find_word(word, "off");
  return at != npos && word.find_first_not_of("STCN4stcn") == at &&
         word.find_first_not_of("0123456789", at + 3) == npos;
}

/// Recognises the formats that have a header. Binary data may follow it.
Reader* by_header(std::string_view head) {
  const std::string_view start = Words(head).rest();
  const std::string_view body = past_comments(head);
  const std::string_view word = Words(body).next();
  if (head.starts_with("glTF")) return read_gltf;
  if (start.starts_with('#') && holds(start.substr(0, 20), "vtk datafile")) {
    return read_vtk;
  }
  if (start.starts_with('<') && holds(start, "<vtkfile") && !holds(start.substr(0, 99), "html")) {
    return read_vtk;
  }
  if (is_word(word, "ply") && holds(body, "format")) return read_ply;
  if (is_off_keyword(word) && (!looks_binary(head) || holds(body.substr(0, 20), "binary"))) {
    return read_off;
  }
  // Some programs pad the name of an ASCII solid with zeros.
  const std::string_view past_stl_header = head.substr(std::min(head.size(), stl_header_bytes));
  if (is_word(word, "solid") && holds(past_stl_header, "endloop")) return read_ascii_stl;
  return nullptr;
}

Reader* by_first_word(std::string_view text) {
  const std::string_view body = past_comments(text);
  const std::string_view word = Words(body).next();
  if (is_one_of(word, "solid facet")) return read_ascii_stl;
  if (is_one_of(word, "v vn vt vp f g o s mtllib usemtl")) return read_obj;
  if (body.starts_with('{')) return read_gltf;
  return nullptr;
}

Reader* by_extension(std::string_view extension) {
  if (is_one_of(extension, ".stl .stla .ast")) return read_ascii_stl;
  if (is_word(extension, ".obj")) return read_obj;
  if (is_word(extension, ".ply")) return read_ply;
  if (is_word(extension, ".off")) return read_off;
  if (is_one_of(extension, ".vtk .vtp .vtu .pvtp .pvtu .vtm")) return read_vtk;
  return nullptr;
}

/// How many numbers a line has, or -1 if it has anything else.
int numbers_in(std::string row) {
  std::replace_if(row.begin(), row.end(), [](char c) { return c == ',' || c == ';'; }, ' ');
  Words words(row);
  int numbers = 0;
  for (double value = 0; words.take_number(value);) ++numbers;
  return words.empty() ? numbers : -1;
}

/// Whether the text is rows of three or more numbers under one line at most, as .xyz, .pts and .csv
/// files are. The formats of meshes have more lines of other kinds.
bool is_table_of_numbers(std::string_view text) {
  text = past_comments(text.substr(0, text.find_last_of("\r\n")));
  std::vector<int> widths;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    widths.push_back(numbers_in(std::string(text.substr(0, end))));
    text = past_comments(text.substr(end));
  }
  return !widths.empty() && widths.back() >= 3 &&
         std::count(widths.begin() + 1, widths.end(), widths.back()) + 1 == std::ssize(widths);
}

/// The bytes that follow the declared facets; negative if some are missing.
std::optional<std::int64_t> stl_surplus(Input& input) {
  const std::string_view head = input.peek(head_bytes);
  const auto size = input.remaining();
  if (!size || head.size() < stl_header_bytes) return std::nullopt;
  return static_cast<std::int64_t>(*size - stl_header_bytes) -
         static_cast<std::int64_t>(stl_facet_bytes * stl_facet_count(head));
}

/// For a binary file with neither a signature nor STL's extension.
bool may_be_binary_stl(Input& input) {
  const std::string_view head = input.peek(head_bytes);
  if (head.size() < stl_header_bytes + stl_facet_bytes) return false;
  const std::uint32_t count = stl_facet_count(head);
  const auto surplus = stl_surplus(input);
  if (!surplus) return count <= mesh::limits::triangles;
  return count == 0 ? *surplus % stl_facet_bytes == 0 : *surplus >= 0 && *surplus < 65536;
}

}  // namespace

bool fits_binary_stl(Input& input) {
  return stl_surplus(input) == 0 && looks_binary(input.peek(head_bytes));
}

std::filesystem::path name_without_gz(const std::filesystem::path& path) {
  return is_word(path.extension().string(), ".gz") ? path.stem() : path.filename();
}

Reader* sniff(Input& input, const std::filesystem::path& path) {
  if (fits_binary_stl(input)) return read_binary_stl;
  std::string_view head = input.peek(head_bytes);
  const bool has_mark = head.starts_with(byte_order_mark);
  if (has_mark) head.remove_prefix(byte_order_mark.size());
  const auto as_text = [&](Reader* format) {
    if (has_mark) input.take(byte_order_mark.size());
    return format;
  };
  const auto refuse = [&](std::string_view what, std::string_view advice) {
    fail("{}: the file is {}, not a surface mesh; {}", input.source(), what, advice);
  };

  if (trimmed(head).empty() && head.size() < stl_header_bytes) {
    fail("{}: the file is empty; copy or export it again", input.source());
  }
  const bool binary = looks_binary(head);
  if (Reader* format = by_header(head)) return as_text(format);
  if (Reader* format = binary ? nullptr : by_first_word(head)) return as_text(format);
  if (const auto foreign = foreign_file(head)) refuse(foreign->name, foreign->advice);

  const std::string extension = name_without_gz(path).extension().string();
  if (const auto foreign = foreign_extension(extension)) refuse(foreign->name, foreign->advice);
  Reader* format = by_extension(extension);
  if (binary) {
    if (format == read_ascii_stl || is_word(extension, ".stlb") || may_be_binary_stl(input)) {
      return read_binary_stl;
    }
    // A control code in a name or a comment does not stop a file from being text.
    Reader* text = by_first_word(head);
    if (text != nullptr && (text == format || head.find('\0') == npos)) return as_text(text);
  } else {
    if (holds(head, "outer loop")) return as_text(read_ascii_stl);
    if (head.find("\nv ") != npos) return as_text(read_obj);
    if ((format == nullptr || format == read_obj || format == read_ascii_stl) &&
        is_table_of_numbers(head)) {
      refuse("a table of numbers, such as a point cloud", reconstruct);
    }
    // An OBJ's reader passes over words it does not know, so it could not say what is wrong.
    if (format != nullptr && (format != read_obj || past_comments(head).empty()))
      return as_text(format);
  }
  fail("{}: the file is not STL, OBJ, PLY, OFF, VTK or glTF; it starts with {}", input.source(),
       excerpt(head.substr(0, binary ? 12 : head.find_first_of("\r\n", 1))));
}

}  // namespace headrace::readers
