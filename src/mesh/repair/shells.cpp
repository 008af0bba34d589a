#include "mesh/repair/shells.hpp"

#include <algorithm>
#include <utility>

namespace headrace::mesh {
namespace {

void wind_by_majority(MeshArrays& mesh, ParityForest& sets, std::vector<bool>& flipped) {
  std::vector<double> lead_of_root(mesh.faces.size());
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    tick("repairing", f, mesh.faces.size());
    const auto place = sets.find(f);
    const double area = Triangle::of(mesh.vertices, mesh.faces[f]).area();
    lead_of_root[place.root] += place.turned ? -area : area;
  }
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    const auto place = sets.find(f);
    if (place.turned != (lead_of_root[place.root] < 0)) flip(mesh, f, flipped);
  }
  sets.forget_turns();
}

/// The start, the end and the face of each open edge that has only one face. At a non-manifold edge
/// it is not clear which shell is the open one.
std::vector<std::array<Index, 3>> lone_edges(const MeshArrays& mesh,
                                             const std::vector<OpenHalfEdge>& open) {
  const auto edge = [&](std::size_t i) -> std::pair<Index, Index> {
    return std::minmax({open[i].from(mesh), open[i].to(mesh)});
  };
  std::vector<std::array<Index, 3>> lone;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if ((i == 0 || edge(i - 1) != edge(i)) && (i + 1 == open.size() || edge(i + 1) != edge(i))) {
      lone.push_back({open[i].from(mesh), open[i].to(mesh), open[i].face});
    }
  }
  return lone;
}

/// Numbers the shells, and pools the loose patches, whose holes are large beside their area. The
/// area of a hole is that of the fan from the lowest vertex of its boundary loop.
void number_shells(const MeshArrays& mesh, ParityForest& sets,
                   const std::vector<std::array<Index, 3>>& open_halves, Shells& shells) {
  const std::size_t faces = mesh.faces.size();
  std::vector<double> holes;
  std::vector<double> areas;
  if (!open_halves.empty()) {
    holes.assign(faces, -1);
    areas.resize(faces);
    ParityForest loops(mesh.vertices.size());
    for (const auto& [from, to, face] : open_halves) loops.join(from, to);
    for (const auto& [from, to, face] : open_halves) {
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
    const bool is_loose = open && holes[f] > largest_hole_fraction * areas[f];
    if (!is_loose || shells.loose == no_index) {
      if (is_loose) shells.loose = static_cast<Index>(shells.list.size());
      shells.list.push_back({.open = open});
    }
    shells.of_face[f] = is_loose ? shells.loose : static_cast<Index>(shells.list.size() - 1);
  }
}

/// Loose patches surround something if their normals nearly cancel, and their signed volumes about
/// the centre agree by more than chance would give.
bool loose_patches_surround(const MeshArrays& mesh, const Shells& shells, const Vec3d& centre,
                            const Vec3d& normal) {
  const Shell& loose = shells.list[shells.loose];
  double squares = 0;
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    if (shells.of_face[f] != shells.loose) continue;
    squares += std::pow(Triangle::of(mesh.vertices, mesh.faces[f]).volume(centre) / loose.area, 2);
  }
  return length(normal) < 0.3 * loose.area &&
         std::abs(loose.volume) > 3 * std::sqrt(squares) * loose.area;
}

void compute_volumes(const MeshArrays& mesh, Shells& shells) {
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
    const bool surrounds =
        s != shells.loose ||
        loose_patches_surround(mesh, shells, sums[s].apex + to_centre, sums[s].normal);
    if (surrounds && shell.volume != 0) shell.sense = shell.volume > 0 ? 1 : -1;
  }
}

}  // namespace

Shells find_shells(MeshArrays& mesh, Survey& survey, std::vector<bool>& flipped) {
  const auto open_halves = lone_edges(mesh, survey.open);
  if (survey.has_clash) wind_by_majority(mesh, survey.patches, flipped);
  if (!survey.non_manifold.empty()) {
    join_at_non_manifold_edges(mesh, survey, flipped);
    wind_by_majority(mesh, survey.patches, flipped);
  }
  Shells shells;
  number_shells(mesh, survey.patches, open_halves, shells);
  compute_volumes(mesh, shells);
  return shells;
}

}  // namespace headrace::mesh
