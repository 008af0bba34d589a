// The stored form, little-endian: the magic, a 32-bit version, then lists, each after its 64-bit
// length: vertices, faces, face parts, part names, repair kinds, repair counts and warnings. Last
// comes the CRC-32 of all before it.

#include <bit>
#include <cstring>
#include <utility>

#include <zlib.h>

#include "base/fail.hpp"
#include "mesh/arrays.hpp"
#include "mesh/edges.hpp"
#include "mesh/mesh_data.hpp"
#include "mesh/text.hpp"

namespace headrace {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "HRMESH\r\n";
constexpr std::uint32_t current_version = 1;

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

template <class T>
void put(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class List>
void put_list(std::string& out, const List& items) {
  put<std::uint64_t>(out, items.size());
  if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
    if (items.empty()) return;
    out.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
  } else {
    for (const auto& item : items) put_list(out, item);
  }
}

void require(bool sound) {
  if (!sound) fail("stored mesh: the bytes are damaged or cut short; read the mesh's file again");
}

template <class T>
T take(std::string_view& in) {
  T value;
  require(in.size() >= sizeof value);
  std::memcpy(&value, in.data(), sizeof value);
  in.remove_prefix(sizeof value);
  return value;
}

template <class List>
void take_list(std::string_view& in, List& items) {
  const auto count = take<std::uint64_t>(in);
  if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
    require(count <= in.size() / sizeof items[0]);
    if (count == 0) return;
    items.resize(count);
    std::memcpy(items.data(), in.data(), count * sizeof items[0]);
    in.remove_prefix(count * sizeof items[0]);
  } else {
    for (std::uint64_t i = 0; i < count; ++i) {
      take_list(in, items.emplace_back());
      require(mesh::to_utf8(items.back()) == items.back());
    }
  }
}

}  // namespace

std::string Mesh::serialize() const {
  std::vector<std::string> kinds;
  std::vector<std::int64_t> counts;
  for (const Repair& repair : info().repairs) {
    kinds.push_back(repair.kind);
    counts.push_back(repair.count);
  }
  std::string out(magic);
  out.reserve(vertices().size_bytes() + faces().size_bytes() + face_parts().size_bytes() + 4096);
  put(out, current_version);
  put_list(out, vertices());
  put_list(out, faces());
  put_list(out, face_parts());
  put_list(out, info().parts);
  put_list(out, kinds);
  put_list(out, counts);
  put_list(out, warnings());
  put(out, checksum(out));
  return out;
}

Mesh Mesh::deserialize(std::string_view bytes) {
  if (!bytes.starts_with(magic)) fail("stored mesh: these bytes are not from Mesh::serialize");
  std::string_view in = bytes.substr(magic.size());
  if (const auto version = take<std::uint32_t>(in); version != current_version) {
    fail("stored mesh: it has format version {}, and this headrace reads {}; upgrade headrace",
         version, current_version);
  }
  MeshArrays arrays;
  std::vector<std::string> kinds;
  std::vector<std::int64_t> counts;
  std::vector<std::string> sentences;
  take_list(in, arrays.vertices);
  take_list(in, arrays.faces);
  take_list(in, arrays.face_parts);
  take_list(in, arrays.parts);
  take_list(in, kinds);
  take_list(in, counts);
  take_list(in, sentences);
  const std::uint32_t expected = checksum(bytes.substr(0, bytes.size() - in.size()));
  require(take<std::uint32_t>(in) == expected && in.empty() && kinds.size() == counts.size());

  mesh::check_arrays(arrays, "stored mesh");
  const std::size_t stored_vertices = arrays.vertices.size();
  mesh::drop_unused_vertices(arrays);
  require(arrays.vertices.size() == stored_vertices);

  std::vector<Repair> repairs(kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) repairs[i] = {kinds[i], counts[i]};
  const bool closed = mesh::EdgeTable(arrays.faces, arrays.vertices.size()).balanced();
  return Mesh(std::make_shared<const Data>(std::move(arrays), closed, std::move(repairs),
                                           std::move(sentences)));
}

}  // namespace headrace
