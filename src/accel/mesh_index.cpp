#include "accel/mesh_index.hpp"

#include <functional>
#include <utility>

#include "base/fail.hpp"
#include "mesh/mesh_data.hpp"
#include "simd/columns.hpp"

namespace headrace::accel {
namespace {

std::vector<bool> contains(const InsideTest& test, std::span<const math::Vec3d> points) {
  simd::Columns columns(4, points.size());
  for (std::size_t i = 0; i < points.size(); ++i) simd::set_row(columns.triple(0), i, points[i]);
  test.classify(points.size(), columns.triple(0), columns[3]);
  std::vector<bool> inside(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) inside[i] = columns[3][i] > 0;
  return inside;
}

kernel::Labels labels_of(const Mesh& mesh) {
  return {math::span_of(mesh.source_faces()), math::span_of(mesh.face_parts())};
}

}  // namespace

MeshIndex::MeshIndex(Mesh mesh, bool airtight, const Kernels& chosen)
    : mesh_(std::move(mesh)),
      has_solid_(airtight && mesh_.data().sheet_faces < mesh_.faces().size()),
      kernels_(chosen) {}

const mesh::Enclosure& MeshIndex::enclosure() const {
  return enclosure_.get([&] { return mesh::Enclosure(mesh_); });
}

const std::optional<MeshIndex::Trimmed>& MeshIndex::trimmed() const {
  return trimmed_.get([&]() -> std::optional<Trimmed> {
    const auto test = [&]() -> mesh::Contains {
      return std::bind_front(contains, std::cref(inside_test(untrimmed)));
    };
    auto boundary =
        has_solid_ ? mesh::union_boundary(mesh_, enclosure(), test) : mesh::union_of_sheets(mesh_);
    if (!boundary) return std::nullopt;
    Trimmed result{std::move(*boundary), {}, {}};
    for (const std::uint32_t origin : result.boundary.origins) {
      result.source_faces.push_back(labels_of(mesh_).face(origin));
      result.parts.push_back(labels_of(mesh_).part(origin));
    }
    return result;
  });
}

MeshIndex::Faces MeshIndex::boundary_faces(bool with_baffles) const {
  if (!trimmed()) return untrimmed;
  const mesh::UnionBoundary& boundary = trimmed()->boundary;
  return with_baffles || boundary.first_baffle == boundary.faces.size() ? all_trimmed
                                                                        : trimmed_but_baffles;
}

Triangles MeshIndex::triangles(Faces faces) const {
  const Bounds& bounds = mesh_.data().summary.bounds;
  if (faces == shimmed) {
    const mesh::UnionBoundary& boundary = trimmed()->boundary;
    return {boundary.vertices, boundary.shimmed, enclosure().box().bounds()};
  }
  if (faces != untrimmed) {
    const auto& [boundary, source_faces, parts] = *trimmed();
    const std::size_t count = faces == all_trimmed ? boundary.faces.size() : boundary.first_baffle;
    return {boundary.vertices,
            std::span(boundary.faces).first(count),
            bounds,
            {math::span_of(source_faces), math::span_of(parts)}};
  }
  if (has_solid_ && mesh_.data().sheet_faces > 0) {
    return {mesh_.vertices(), enclosure().solid().faces, enclosure().box().bounds()};
  }
  return {mesh_.vertices(), mesh_.faces(), bounds, labels_of(mesh_)};
}

const TriangleSearch& MeshIndex::search_of(Faces faces) const {
  if (mesh_.data().summary.area == 0) fail("the mesh has no area, so it bounds nothing");
  return searches_[faces].get([&] { return TriangleSearch(triangles(faces), kernels_); });
}

const TriangleSearch& MeshIndex::search(bool with_baffles) const {
  return search_of(boundary_faces(with_baffles));
}

MeshIndex::Faces MeshIndex::enclosing_faces() const {
  return trimmed() && !trimmed()->boundary.shimmed.empty() ? shimmed : untrimmed;
}

const InsideTest& MeshIndex::inside_test(Faces faces) const {
  return inside_tests_[faces == shimmed ? 1 : 0].get(
      [&] { return InsideTest(kernels_, enclosure(), search_of(faces).bvh()); });
}

void MeshIndex::prepare(bool with_baffles, bool with_inside_test) const {
  if (with_inside_test) inside_test();
  search(with_baffles);
}

void MeshIndex::classify(std::size_t count, Columns3 points, double* signs) const {
  inside_test().classify(count, points, signs);
}

bool MeshIndex::may_have_sheets() const {
  if (!has_solid_ || !enclosure().is_closed()) return true;
  return trimmed() && trimmed()->boundary.first_sheet < trimmed()->boundary.faces.size();
}

bool MeshIndex::is_baffle(std::uint32_t triangle) const {
  return trimmed() && triangle >= trimmed()->boundary.first_baffle;
}

bool MeshIndex::is_sheet(std::uint32_t triangle) const {
  return !has_solid_ || (trimmed() && triangle >= trimmed()->boundary.first_sheet);
}

mesh::MeshView MeshIndex::solid_boundary() const {
  return trimmed() ? trimmed()->boundary.solid() : enclosure().solid();
}

const Region& MeshIndex::region() const {
  return region_.get([&] { return inside_test().region(); });
}

std::shared_ptr<const AreaTable> MeshIndex::area_table(const std::vector<bool>& parts,
                                                       bool with_baffles) const {
  const Faces faces = boundary_faces(with_baffles);
  return area_tables_.get({parts, faces}, [&] { return AreaTable(triangles(faces), parts); });
}

MeshIndex::Flat MeshIndex::flat(std::size_t width, bool with_baffles) const {
  if (mesh_.data().summary.area == 0) search_of(untrimmed);  // Says what is wrong.
  Flat result;
  const auto bvh_of = [&](const Triangles& some) {
    return result.bvhs.emplace_back(some, width, kernels_).view();
  };
  result.view.boundary = bvh_of(triangles(boundary_faces(with_baffles)));
  if (!has_solid_) return result;
  const InsideTest& test = inside_test();
  result.view.inside =
      test.view(trimmed() ? bvh_of(triangles(enclosing_faces())) : result.view.boundary,
                enclosure().is_closed() ? kernel::WideBvhView{} : bvh_of(test.caps()));
  return result;
}

}  // namespace headrace::accel
