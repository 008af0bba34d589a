#include "mesh/repair/shells.hpp"

#include <algorithm>
#include <utility>

namespace headrace::mesh {
namespace {

void wind_by_majority(MeshArrays& mesh, ParityForest& sets, std::vector<bool>& turned) {
  std::vector<double> lead_of_root(mesh.faces.size());
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    tick("repairing", f, mesh.faces.size());
    const auto place = sets.find(f);
    const double area = Triangle::of(mesh.vertices, mesh.faces[f]).area();
    lead_of_root[place.root] += place.turned ? -area : area;
  }
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    const auto place = sets.find(f);
    if (place.turned != (lead_of_root[place.root] < 0)) turn_over(mesh, f, turned);
  }
  sets.forget_turns();
}

/// The start, the end and the face of each open edge that has only one face. At a non-manifold edge
/// it is not clear which shell is the open one.
std::vector<std::array<Index, 3>> lone_sides(const MeshArrays& mesh,
                                             const std::vector<RimSide>& rim) {
  const auto edge = [&](std::size_t i) -> std::pair<Index, Index> {
    return std::minmax({rim[i].from(mesh), rim[i].to(mesh)});
  };
  std::vector<std::array<Index, 3>> lone;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    if ((i == 0 || edge(i - 1) != edge(i)) && (i + 1 == rim.size() || edge(i + 1) != edge(i))) {
      lone.push_back({rim[i].from(mesh), rim[i].to(mesh), rim[i].face});
    }
  }
  return lone;
}

/// Numbers the shells, and pools as scraps those whose holes are large beside their area. A hole
/// is measured by the fan from its lowest vertex.
void number_shells(const MeshArrays& mesh, ParityForest& sets,
                   const std::vector<std::array<Index, 3>>& open_sides, Shells& shells) {
  const std::size_t faces = mesh.faces.size();
  std::vector<double> holes;
  std::vector<double> areas;
  if (!open_sides.empty()) {
    holes.assign(faces, -1);
    areas.resize(faces);
    ParityForest loops(mesh.vertices.size());
    for (const auto& [from, to, face] : open_sides) loops.join(from, to);
    for (const auto& [from, to, face] : open_sides) {
      double& hole = holes[sets.find(face).root];
      hole = std::max(hole, 0.0) +
             Triangle::of(mesh.vertices, Face{from, to, loops.find(from).root}).area();
    }
    for (Index f = 0; f < faces; ++f) {
      areas[sets.find(f).root] += Triangle::of(mesh.vertices, mesh.faces[f]).area();
    }
  }
  shells.of_face = Buffer<Index>(faces);
  for (Index f = 0; f < faces; ++f) {
    if (const Index root = sets.find(f).root; root != f) {
      shells.of_face[f] = shells.of_face[root];
      continue;
    }
    const bool open = !holes.empty() && holes[f] >= 0;
    const bool is_scrap = open && holes[f] > largest_share_of_holes * areas[f];
    if (!is_scrap || shells.scraps == no_index) {
      if (is_scrap) shells.scraps = static_cast<Index>(shells.list.size());
      shells.list.push_back({.open = open});
    }
    shells.of_face[f] = is_scrap ? shells.scraps : static_cast<Index>(shells.list.size() - 1);
  }
}

/// Scraps surround something if they face every way, and agree about their centre by more than
/// chance would have them.
bool scraps_surround(const MeshArrays& mesh, const Shells& shells, const Vec3d& centre,
                     const Vec3d& normal) {
  const Shell& scraps = shells.list[shells.scraps];
  double squares = 0;
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    if (shells.of_face[f] != shells.scraps) continue;
    squares += std::pow(Triangle::of(mesh.vertices, mesh.faces[f]).volume(centre) / scraps.area, 2);
  }
  return length(normal) < 0.3 * scraps.area &&
         std::abs(scraps.volume) > 3 * std::sqrt(squares) * scraps.area;
}

void measure(const MeshArrays& mesh, Shells& shells) {
  struct Sums {
    Vec3d apex, normal, moment;
  };
  std::vector<Sums> sums;
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    tick("measuring", f, mesh.faces.size());
    const auto triangle = Triangle::of(mesh.vertices, mesh.faces[f]);
    if (shells.of_face[f] == sums.size()) sums.push_back({triangle.a, {}, {}});
    Shell& shell = shells.list[shells.of_face[f]];
    Sums& sum = sums[shells.of_face[f]];
    shell.volume += triangle.volume(sum.apex);
    if (shells.list.size() == 1 && !shell.open) continue;  // The usual mesh needs no more.
    const double area = triangle.area();
    shell.area += area;
    shell.box = shell.box | triangle.bounds();
    sum.normal = sum.normal + triangle.vector_area();
    sum.moment = sum.moment + (triangle.centroid() - sum.apex) * area;
  }
  for (Index s = 0; s < sums.size(); ++s) {
    Shell& shell = shells.list[s];
    const Vec3d to_centre = shell.area > 0 ? sums[s].moment * (1 / shell.area) : Vec3d{};
    shell.volume -= dot(to_centre, sums[s].normal) / 3;
    const bool surrounds = s != shells.scraps ||
                           scraps_surround(mesh, shells, sums[s].apex + to_centre, sums[s].normal);
    if (surrounds && shell.volume != 0) shell.sense = shell.volume > 0 ? 1 : -1;
  }
}

}  // namespace

Shells find_shells(MeshArrays& mesh, Survey& survey, std::vector<bool>& turned) {
  const auto open_sides = lone_sides(mesh, survey.rim);
  if (survey.has_misfit) wind_by_majority(mesh, survey.patches, turned);
  if (!survey.junctions.empty()) {
    join_at_junctions(mesh, survey, turned);
    wind_by_majority(mesh, survey.patches, turned);
  }
  Shells shells;
  number_shells(mesh, survey.patches, open_sides, shells);
  measure(mesh, shells);
  return shells;
}

}  // namespace headrace::mesh
