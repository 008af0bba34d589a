// Several files that make one mesh.

#include <cerrno>
#include <new>
#include <utility>

#include "base/fail.hpp"
#include "mesh/arrays.hpp"
#include "mesh/geometry.hpp"
#include "mesh/mesh_data.hpp"
#include "readers/formats.hpp"
#include "readers/read.hpp"

namespace headrace {
namespace {

std::string part_of(const MeshFile& file) {
  return file.part.empty() ? readers::name_without_gz(file.path).stem().string() : file.part;
}

/// Gives all the faces a part: the name itself, or one below it for each of the file's own.
void name_parts(MeshArrays& mesh, const std::string& name) {
  mesh::tidy_parts(mesh);
  if (mesh.parts.size() > 1) {
    for (std::string& part : mesh.parts) part = fmt::format("{}.{}", name, part);
  } else {
    mesh.parts = {name};
    mesh.face_parts.assign(mesh.faces.size(), 0);
  }
}

void append(mesh::Draft& whole, mesh::Draft more) {
  MeshArrays& to = whole.arrays;
  MeshArrays& from = more.arrays;
  if (to.faces.size() + from.faces.size() > mesh::limits::triangles ||
      to.vertices.size() + from.vertices.size() > mesh::limits::vertices ||
      whole.numbered_faces + more.numbered_faces > INT32_MAX) {
    fail("{}: with the files before it, the mesh is past the limit of {} triangles", more.source,
         mesh::limits::triangles);
  }
  const auto first_vertex = static_cast<mesh::Index>(to.vertices.size());
  for (const mesh::PolygonFaces polygon : more.polygons) {
    whole.polygons.push_back(
        {polygon.first + static_cast<mesh::Index>(to.faces.size()), polygon.count});
  }
  mesh::number_faces(from);
  for (std::size_t f = 0; f < from.faces.size(); ++f) {
    const auto [a, b, c] = from.faces[f];
    to.faces.push_back({first_vertex + a, first_vertex + b, first_vertex + c});
    to.face_parts.push_back(static_cast<mesh::Index>(to.parts.size()) + from.face_parts[f]);
    to.source_faces.push_back(static_cast<std::int32_t>(whole.numbered_faces) +
                              from.source_faces[f]);
  }
  to.vertices.insert(to.vertices.end(), from.vertices.begin(), from.vertices.end());
  to.parts.insert(to.parts.end(), from.parts.begin(), from.parts.end());
  whole.numbered_faces += more.numbered_faces;
  whole.warnings.insert(whole.warnings.end(), more.warnings.begin(), more.warnings.end());
  if (whole.warning_if_open.empty()) whole.warning_if_open = std::move(more.warning_if_open);
  if (whole.source.empty()) whole.source = std::move(more.source);
}

}  // namespace

Mesh Mesh::from_files(std::span<const MeshFile> files, const MeshOptions& options) {
  if (files.empty()) fail("there are no files; give at least one for the mesh");
  try {
    mesh::Draft whole;
    for (const MeshFile& file : files) {
      mesh::Draft own = readers::read_stream(file_stream(file.path), file.path);
      mesh::check_arrays(own.arrays, own.source);
      name_parts(own.arrays, part_of(file));
      append(whole, std::move(own));
    }
    if (files.size() > 1) whole.source += fmt::format(" and {} more", files.size() - 1);
    return Mesh(std::make_shared<const Data>(prepared(std::move(whole), options)));
  } catch (const std::bad_alloc&) {
    throw FileError("read", files[0].path, ENOMEM);
  }
}

}  // namespace headrace
