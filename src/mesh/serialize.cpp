// The stored form holds these lists: vertices, faces, face parts, part names, repair kinds, repair
// counts and warnings.

#include <utility>

#include "base/stored.hpp"
#include "base/text.hpp"
#include "mesh/arrays.hpp"
#include "mesh/edges.hpp"
#include "mesh/mesh_data.hpp"

namespace headrace {
namespace {

constexpr StoredFormat stored_mesh{"HRMESH\r\n", 1, "mesh", "Mesh::serialize",
                                   "read the mesh's file again"};

std::vector<std::string> take_texts(StoredReader& in) {
  auto texts = in.take_list<std::vector<std::string>>();
  for (const std::string& text : texts) in.require(to_utf8(text) == text);
  return texts;
}

}  // namespace

std::string Mesh::serialize() const {
  std::vector<std::string> kinds;
  std::vector<std::int64_t> counts;
  for (const Repair& repair : info().repairs) {
    kinds.push_back(repair.kind);
    counts.push_back(repair.count);
  }
  StoredWriter out(stored_mesh, vertices().size_bytes() + faces().size_bytes() +
                                    face_parts().size_bytes() + 4096);
  out.put_list(vertices());
  out.put_list(faces());
  out.put_list(face_parts());
  out.put_list(info().parts);
  out.put_list(kinds);
  out.put_list(counts);
  out.put_list(warnings());
  return std::move(out).finish();
}

Mesh Mesh::deserialize(std::string_view bytes) {
  StoredReader in(stored_mesh, bytes);
  MeshArrays arrays;
  arrays.vertices = in.take_list<std::vector<Point>>();
  arrays.faces = in.take_list<std::vector<Face>>();
  arrays.face_parts = in.take_list<std::vector<std::uint32_t>>();
  arrays.parts = take_texts(in);
  const std::vector<std::string> kinds = take_texts(in);
  const auto counts = in.take_list<std::vector<std::int64_t>>();
  std::vector<std::string> sentences = take_texts(in);
  in.require_end();
  in.require(kinds.size() == counts.size());

  mesh::check_arrays(arrays, "stored mesh");
  const std::size_t stored_vertices = arrays.vertices.size();
  mesh::drop_unused_vertices(arrays);
  in.require(arrays.vertices.size() == stored_vertices);

  std::vector<Repair> repairs(kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) repairs[i] = {kinds[i], counts[i]};
  const mesh::Topology topology = mesh::topology_of(arrays);
  return Mesh(std::make_shared<const Data>(std::move(arrays), topology, std::move(repairs),
                                           std::move(sentences)));
}

}  // namespace headrace
