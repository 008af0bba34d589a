#include "mesh/arrays.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "mesh/groups.hpp"

namespace headrace::mesh {
namespace {

void check_labels(const MeshArrays& mesh, std::string_view source) {
  const auto check_size = [&](std::string_view name, std::size_t size) {
    if (size == mesh.faces.size()) return;
    fail("{}: {} has {} entries for {} faces; give one for each face", source, name, size,
         mesh.faces.size());
  };
  if (!mesh.source_faces.empty()) {
    check_size("source_faces", mesh.source_faces.size());
    if (const std::int32_t lowest = std::ranges::min(mesh.source_faces); lowest < -1) {
      fail("{}: source_faces holds {}; count from 0, or give -1 for none", source, lowest);
    }
  }
  if (mesh.parts.empty() && mesh.face_parts.empty()) return;
  check_size("face_parts", mesh.face_parts.size());
  if (const auto highest = std::ranges::max_element(mesh.face_parts);
      *highest >= mesh.parts.size()) {
    fail("{}: face {} is in part {}, but there are {} parts, counted from 0", source,
         highest - mesh.face_parts.begin(), *highest, mesh.parts.size());
  }
}

}  // namespace

void check_arrays(const MeshArrays& mesh, std::string_view source) {
  if (mesh.faces.empty()) fail("{}: there are no faces; a mesh needs at least one", source);
  if (mesh.faces.size() > limits::triangles || mesh.vertices.size() > limits::vertices) {
    fail("{}: the limits are {} triangles and {} vertices; decimate or split the mesh", source,
         limits::triangles, limits::vertices);
  }
  for (std::size_t f = 0; f < mesh.faces.size(); ++f) {
    const Face& face = mesh.faces[f];
    if (const Index v = std::max({face[0], face[1], face[2]}); v >= mesh.vertices.size()) {
      fail("{}: face {} has index {}, which is out of range: there are {} vertices, counted from 0",
           source, f, v, mesh.vertices.size());
    }
  }
  if (!std::ranges::all_of(mesh.vertices, in_range)) {
    for (const Index v : mesh.faces | std::views::join) {
      const Point& p = mesh.vertices[v];
      if (in_range(p)) continue;
      fail("{}: vertex {} is ({}, {}, {}); coordinates must be finite, not NaN, and within {}",
           source, v, p[0], p[1], p[2], limits::largest_coordinate);
    }
  }
  check_labels(mesh, source);
}

void drop_unused_vertices(MeshArrays& mesh) {
  std::vector<std::uint8_t> used(mesh.vertices.size());
  for (const Face face : mesh.faces) used[face[0]] = used[face[1]] = used[face[2]] = 1;
  if (std::find(used.begin(), used.end(), 0) == used.end()) return;

  std::vector<Index> numbers(used.size());
  Index kept = 0;
  for (std::size_t v = 0; v < used.size(); ++v) {
    numbers[v] = kept;
    if (used[v] != 0) mesh.vertices[kept++] = mesh.vertices[v];
  }
  mesh.vertices.resize(kept);
  mesh.vertices.shrink_to_fit();
  renumber_vertices(mesh, numbers);
}

void renumber_vertices(MeshArrays& mesh, std::span<const Index> numbers) {
  for (Face& face : mesh.faces) face = {numbers[face[0]], numbers[face[1]], numbers[face[2]]};
}

void number_faces(MeshArrays& mesh) {
  if (!mesh.source_faces.empty()) return;
  mesh.source_faces.resize(mesh.faces.size());
  std::iota(mesh.source_faces.begin(), mesh.source_faces.end(), 0);
}

std::size_t drop_faces(MeshArrays& mesh, const std::vector<bool>& drop) {
  number_faces(mesh);
  const bool has_parts = !mesh.face_parts.empty();
  std::size_t kept = 0;
  for (std::size_t f = 0; f < drop.size(); ++f) {
    if (drop[f]) continue;
    if (has_parts) mesh.face_parts[kept] = mesh.face_parts[f];
    mesh.source_faces[kept] = mesh.source_faces[f];
    mesh.faces[kept++] = mesh.faces[f];
  }
  mesh.faces.resize(kept);
  mesh.source_faces.resize(kept);
  if (has_parts) mesh.face_parts.resize(kept);
  return drop.size() - kept;
}

Index append_copy(MeshArrays& mesh, Index face) {
  mesh.faces.push_back(mesh.faces[face]);
  mesh.source_faces.push_back(mesh.source_faces[face]);
  if (!mesh.face_parts.empty()) mesh.face_parts.push_back(mesh.face_parts[face]);
  return static_cast<Index>(mesh.faces.size() - 1);
}

void detach(MeshArrays& mesh, std::span<const Index> group_of_face) {
  std::vector<Index> latest_copy(mesh.vertices.size());
  for_each_group(group_of_face, [&](Index, std::span<const Index> faces) {
    const std::size_t first = mesh.vertices.size();
    for (const Index f : faces) {
      for (Index& v : mesh.faces[f]) {
        if (latest_copy[v] < first) {
          latest_copy[v] = static_cast<Index>(mesh.vertices.size());
          mesh.vertices.push_back(mesh.vertices[v]);
        }
        v = latest_copy[v];
      }
    }
  });
}

void tidy_parts(MeshArrays& mesh) {
  std::vector<Index> numbers(mesh.parts.size(), no_index);
  for (const Index part : mesh.face_parts) numbers[part] = 0;

  std::vector<std::string> names;
  std::unordered_map<std::string, Index> by_name;
  bool any_named = false;
  for (std::size_t part = 0; part < numbers.size(); ++part) {
    if (numbers[part] == no_index) continue;
    const std::string& given = mesh.parts[part];
    any_named |= !given.empty();
    const auto [entry, is_new] = by_name.try_emplace(given.empty() ? "default" : to_utf8(given),
                                                     static_cast<Index>(names.size()));
    if (is_new) names.push_back(entry->first);
    numbers[part] = entry->second;
  }
  if (!any_named) {
    names.clear();
    mesh.face_parts = std::vector<Index>();
  }
  for (Index& part : mesh.face_parts) part = numbers[part];
  mesh.parts = std::move(names);
}

}  // namespace headrace::mesh
