#include "accel/mesh_index.hpp"

#include <algorithm>
#include <cmath>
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
      airtight_(airtight),
      has_solid_(airtight && mesh_.data().sheet_faces < mesh_.faces().size()),
      kernels_(chosen) {}

const mesh::Enclosure& MeshIndex::enclosure() const {
  return enclosure_.get([&] { return mesh::Enclosure(mesh_); });
}

const std::optional<MeshIndex::Trimmed>& MeshIndex::trimmed() const {
  return trimmed_.get([&]() -> std::optional<Trimmed> {
    const auto test = [&]() -> mesh::Contains {
      return std::bind_front(contains, std::cref(uncut_inside_test()));
    };
    auto boundary =
        has_solid_ ? mesh::union_boundary(mesh_, enclosure(), test) : mesh::union_of_sheets(mesh_);
    if (!boundary) return std::nullopt;
    Trimmed result{std::move(*boundary), {}, {}, std::vector(mesh_.faces().size(), mesh::no_index)};
    for (const std::uint32_t origin : result.boundary.origins) {
      const std::size_t place = result.parts.size();
      if (result.boundary.faces[place] == mesh_.faces()[origin]) result.places[origin] = place;
      result.source_faces.push_back(labels_of(mesh_).face(origin));
      result.parts.push_back(labels_of(mesh_).part(origin));
    }
    return result;
  });
}

MeshIndex::Faces MeshIndex::boundary_faces(bool with_baffles) const {
  if (!trimmed()) return uncut;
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
  if (faces == all_trimmed || faces == trimmed_but_baffles) {
    const auto& [boundary, source_faces, parts, places] = *trimmed();
    const std::size_t count = faces == all_trimmed ? boundary.faces.size() : boundary.first_baffle;
    return {boundary.vertices,
            std::span(boundary.faces).first(count),
            bounds,
            {math::span_of(source_faces), math::span_of(parts)}};
  }
  if (faces == uncut_solids) {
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

MeshIndex::Faces MeshIndex::solid_faces() const {
  return mesh_.data().sheet_faces > 0 ? uncut_solids : uncut;
}

MeshIndex::Faces MeshIndex::enclosing_faces() const {
  return trimmed() && !trimmed()->boundary.shimmed.empty() ? shimmed : solid_faces();
}

const InsideTest& MeshIndex::inside_test(Faces faces) const {
  return inside_tests_[faces == shimmed ? 1 : 0].get(
      [&] { return InsideTest(kernels_, enclosure(), search_of(faces).bvh()); });
}

const InsideTest& MeshIndex::first_inside_test() const {
  return defers_trimming() ? uncut_inside_test() : inside_test();
}

void MeshIndex::prepare(bool with_baffles, bool with_inside_test) const {
  if (with_inside_test) first_inside_test();
  defers_trimming() ? uncut_search() : search(with_baffles);
}

bool MeshIndex::defers_trimming() const {
  constexpr std::size_t cheap_to_trim = 2048;
  if (!has_solid_) return true;
  if (mesh_.faces().size() <= cheap_to_trim) return false;
  return is_closed() ? mesh_.data().is_one_manifold : !enclosure().has_cavity() && !seems_buried();
}

bool MeshIndex::seems_buried() const {
  return seems_buried_.get([&] {
    const mesh::MeshView solid = enclosure().solid();
    const double step = mesh_.data().summary.area / 1024;
    std::vector<math::Vec3d> probes;
    double due = step / 2;
    for (mesh::Index f = 0; f < solid.faces.size(); ++f) {
      const math::Triangle t = solid.triangle(f);
      // A large face gets many probes, along its medians.
      for (due -= t.area(); due < 0; due += step) {
        const auto turn = static_cast<int>(probes.size());
        const double along = 0.9 * std::fmod(0.618034 * turn, 1);
        probes.push_back(t.centroid() + (t[turn % 3] - t.centroid()) * along +
                         t.unit_normal() * contact_tolerance());
      }
    }
    return std::ranges::count(contains(uncut_inside_test(), probes), true) > 0;
  });
}

double MeshIndex::contact_tolerance() const {
  return contact_tolerance_.get([&] { return mesh::contact_tolerance(mesh_.vertices()); });
}

bool MeshIndex::is_sheet_face(std::uint32_t face) const {
  const Mesh::Data& data = mesh_.data();
  return !has_solid_ || (data.sheet_faces > 0 && data.kinds[face] == mesh::FaceKind::sheet);
}

void MeshIndex::pay_toward_trimming(std::size_t checks) const {
  const std::size_t price = (is_closed() ? 2 : 8) * mesh_.faces().size();
  if (checks == 0 || is_trimming_known()) return;
  // Only the thread that pays the last of it trims, and the others go on.
  const std::size_t paid = checks_.fetch_add(checks, std::memory_order_relaxed);
  if (paid / price != (paid + checks) / price) trimmed();
}

bool MeshIndex::keeps_whole(std::uint32_t face, bool with_baffles) const {
  if (!trimmed()) return true;
  const std::uint32_t place = trimmed()->places[face];
  return place != mesh::no_index && (with_baffles || !is_baffle(place));
}

bool MeshIndex::may_have_sheets() const {
  if (!is_closed()) return true;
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
  return region_.get([&] { return first_inside_test().region(); });
}

std::optional<double> MeshIndex::quick_volume() const {
  return quick_volume_.get([&] {
    return defers_trimming() && !seems_buried() ? uncut_inside_test().quick_volume(region())
                                                : std::nullopt;
  });
}

std::shared_ptr<const AreaTable> MeshIndex::area_table(const std::vector<bool>& parts,
                                                       bool with_baffles) const {
  const Faces faces = boundary_faces(with_baffles);
  return area_tables_.get({parts, faces}, [&] { return AreaTable(triangles(faces), parts); });
}

MeshIndex::Flat MeshIndex::flat(std::size_t width, bool with_baffles) const {
  if (mesh_.data().summary.area == 0) search_of(uncut);  // Says what is wrong.
  Flat result;
  const auto bvh_of = [&](const Triangles& some) {
    return result.bvhs.emplace_back(some, width, kernels_).view();
  };
  result.view.boundary = bvh_of(triangles(boundary_faces(with_baffles)));
  if (!has_solid_) return result;
  result.inside = inside_test().flat(
      trimmed() ? bvh_of(triangles(enclosing_faces())) : result.view.boundary, width);
  result.view.inside = result.inside.view;
  return result;
}

std::shared_ptr<const std::vector<mesh::Crease>> MeshIndex::creases(double angle) const {
  return creases_.get(angle, [&] {
    const Triangles boundary = triangles(boundary_faces(true));
    return mesh::find_creases({boundary.vertices, boundary.faces}, angle, contact_tolerance());
  });
}

std::size_t MeshIndex::bytes() const {
  const Mesh::Data& data = mesh_.data();
  std::size_t total = bytes_of(data.arrays.vertices) + bytes_of(data.arrays.faces) +
                      bytes_of(data.arrays.face_parts) + bytes_of(data.arrays.source_faces) +
                      bytes_of(data.kinds) + bytes_if_built(enclosure_) + bytes_if_built(region_) +
                      area_tables_.sum(std::mem_fn(&AreaTable::bytes)) +
                      creases_.sum([](const auto& creases) { return bytes_of(creases); });
  for (const auto& search : searches_) total += bytes_if_built(search);
  for (const auto& test : inside_tests_) total += bytes_if_built(test);
  if (!is_trimming_known() || !trimmed()) return total;
  const auto& [boundary, source_faces, parts, places] = *trimmed();
  return total + bytes_of(boundary.vertices) + bytes_of(boundary.faces) +
         bytes_of(boundary.origins) + bytes_of(boundary.shimmed) + bytes_of(source_faces) +
         bytes_of(parts) + bytes_of(places);
}

}  // namespace headrace::accel
