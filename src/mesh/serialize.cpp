// The stored form holds these lists: vertices, faces, face parts, part names, repair kinds, repair
// counts, warnings, from version 2 source faces, and from version 3 the kinds of the faces and then
// whether the mesh is closed.

#include <algorithm>
#include <utility>

#include "base/stored.hpp"
#include "base/text.hpp"
#include "mesh/arrays.hpp"
#include "mesh/edges.hpp"
#include "mesh/mesh_data.hpp"

namespace headrace {
namespace {

constexpr StoredFormat stored_mesh(std::uint32_t version) {
  return {"HRMESH\r\n", version, "mesh", "Mesh::serialize", "read the mesh's file again"};
}

std::vector<std::string> take_texts(StoredReader& in) {
  auto texts = in.take_list<std::vector<std::string>>();
  for (const std::string& text : texts) in.require(to_utf8(text) == text);
  return texts;
}

std::string stored_bytes(const Mesh& mesh, std::uint32_t version) {
  std::vector<std::string> kinds;
  std::vector<std::int64_t> counts;
  for (const Repair& repair : mesh.data().summary.repairs) {
    kinds.push_back(repair.kind);
    counts.push_back(repair.count);
  }
  StoredWriter out(stored_mesh(version), mesh.vertices().size_bytes() + mesh.faces().size_bytes() +
                                             mesh.face_parts().size_bytes() +
                                             mesh.source_faces().size_bytes() + 4096);
  out.put_list(mesh.vertices());
  out.put_list(mesh.faces());
  out.put_list(mesh.face_parts());
  out.put_list(mesh.data().summary.parts);
  out.put_list(kinds);
  out.put_list(counts);
  std::vector<std::string> warnings = mesh.warnings();
  // Advice says nothing of the geometry, and must not change a mesh's fingerprint.
  if (version == 1) {
    std::erase_if(warnings, [](const auto& text) {
      return text.ends_with(mesh::nesting_advice) || text.ends_with(mesh::overlap_advice);
    });
  }
  out.put_list(warnings);
  if (version >= 2) out.put_list(mesh.source_faces());
  if (version >= 3) {
    out.put_list(mesh.data().kinds);
    out.put<std::uint8_t>(mesh.data().summary.closed ? 1 : 0);
  }
  return std::move(out).finish();
}

}  // namespace

std::string mesh::geometry_bytes(const Mesh& mesh) { return stored_bytes(mesh, 1); }

std::string Mesh::serialize() const { return stored_bytes(*this, 3); }

Mesh Mesh::deserialize(std::string_view bytes) {
  const StoredFormat format = stored_mesh(
      bytes.starts_with("HRMESH\r\n\1") ? 1 : (bytes.starts_with("HRMESH\r\n\2") ? 2 : 3));
  StoredReader in(format, bytes);
  mesh::Draft draft;
  MeshArrays& arrays = draft.arrays;
  arrays.vertices = in.take_list<std::vector<Point>>();
  arrays.faces = in.take_list<std::vector<Face>>();
  arrays.face_parts = in.take_list<std::vector<std::uint32_t>>();
  arrays.parts = take_texts(in);
  const std::vector<std::string> kinds = take_texts(in);
  const auto counts = in.take_list<std::vector<std::int64_t>>();
  draft.warnings = take_texts(in);
  if (format.version >= 2) arrays.source_faces = in.take_list<std::vector<std::int32_t>>();
  if (format.version >= 3) draft.kinds = in.take_list<std::vector<mesh::FaceKind>>();
  const bool is_closed = format.version >= 3 && in.take_flag();
  in.require_end();
  in.require(draft.kinds.empty() || (draft.kinds.size() == arrays.faces.size() &&
                                     std::ranges::max(draft.kinds) <= mesh::FaceKind::sheet));
  in.require(kinds.size() == counts.size());

  for (std::size_t i = 0; i < kinds.size(); ++i) {
    draft.repairs.push_back({kinds[i], counts[i]});
    // Every other repair drops or splits faces, after which a triangle's index is not its number.
    if (format.version == 1 && kinds[i] != "welded_vertices" && kinds[i] != "flipped_faces") {
      arrays.source_faces.resize(arrays.faces.size(), -1);
    }
  }
  mesh::check_arrays(arrays, "stored mesh");
  const std::size_t stored_vertices = arrays.vertices.size();
  mesh::drop_unused_vertices(arrays);
  in.require(arrays.vertices.size() == stored_vertices);
  draft.topology = mesh::topology_of(arrays);
  if (is_closed && !draft.topology.closed) {
    in.require(std::ranges::count(draft.kinds, mesh::FaceKind::sheet) > 0);
    draft.topology = {true, false};
  }
  if (format.version < 3) draft.kinds = mesh::find_sheets(arrays, draft.topology);
  return Mesh(std::make_shared<const Data>(std::move(draft)));
}

}  // namespace headrace
