#include "headrace/mesh.hpp"

#include <ranges>
#include <utility>

#include "base/fail.hpp"
#include "mesh/arrays.hpp"
#include "mesh/edges.hpp"
#include "mesh/mesh_data.hpp"
#include "mesh/welder.hpp"

namespace headrace {

mesh::Draft mesh::prepared(Draft draft, const MeshOptions& options) {
  MeshArrays& arrays = draft.arrays;
  check_arrays(arrays, draft.source);
  if (!draft.welded) weld_equal_vertices(arrays);
  drop_unused_vertices(arrays);
  if (const double size = box_of(arrays.vertices).longest_side(); size < limits::smallest_extent) {
    fail("{}: the mesh has no area, as it is only {} across; the least is {}", draft.source, size,
         limits::smallest_extent);
  }
  if (options.repair) {
    repair(draft);
  } else {
    draft.topology = topology_of(arrays);
  }
  if (!draft.topology.closed && !draft.warning_if_open.empty()) {
    draft.warnings.push_back(draft.warning_if_open);
  }
  tidy_parts(arrays);
  if (std::ranges::equal(arrays.source_faces, std::views::iota(0, int(arrays.faces.size())))) {
    arrays.source_faces = std::vector<std::int32_t>();
  }
  return draft;
}

Mesh::Data::Data(mesh::Draft draft)
    : arrays(std::move(draft.arrays)), warnings(std::move(draft.warnings)) {
  const math::Aabb box = mesh::box_of(arrays.vertices);
  const math::Vec3d centre = box.centre();
  // Summing in blocks keeps the rounding error from growing with the number of faces.
  constexpr std::size_t block = 4096;
  double volume = 0;
  for (std::size_t first = 0; first < arrays.faces.size(); first += block) {
    mesh::tick("measuring", first, arrays.faces.size());
    double block_area = 0;
    double block_volume = 0;
    for (std::size_t f = first; f < std::min(first + block, arrays.faces.size()); ++f) {
      const auto triangle = math::Triangle::of(arrays.vertices, arrays.faces[f]);
      block_area += triangle.area();
      block_volume += dot(triangle.a - centre, triangle.vector_area());
    }
    info.area += block_area;
    volume += block_volume;
  }
  info.triangles = std::ssize(arrays.faces);
  info.vertices = std::ssize(arrays.vertices);
  if (draft.topology.closed) info.volume = volume / 3;
  info.closed = draft.topology.closed;
  info.is_one_manifold = draft.topology.is_one_manifold;
  info.parts = arrays.parts;
  info.bounds = box.bounds();
  info.repairs = std::move(draft.repairs);
}

Mesh::Mesh(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Mesh Mesh::from_arrays(MeshArrays arrays, const MeshOptions& options) {
  mesh::Draft draft{.arrays = std::move(arrays), .source = "mesh arrays"};
  return Mesh(std::make_shared<const Data>(prepared(std::move(draft), options)));
}

std::span<const Point> Mesh::vertices() const { return data_->arrays.vertices; }
std::span<const Face> Mesh::faces() const { return data_->arrays.faces; }
std::span<const std::uint32_t> Mesh::face_parts() const { return data_->arrays.face_parts; }
std::span<const std::int32_t> Mesh::source_faces() const { return data_->arrays.source_faces; }
const MeshInfo& Mesh::info() const { return data_->info; }
const std::vector<std::string>& Mesh::warnings() const { return data_->warnings; }

}  // namespace headrace
