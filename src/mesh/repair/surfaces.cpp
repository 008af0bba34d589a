#include "mesh/repair/surfaces.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "kernel/holes.hpp"
#include "mesh/groups.hpp"
#include "mesh/repair/brims.hpp"

namespace headrace::mesh {
namespace {

/// A solid's surface fills this much of the view behind its faces.
constexpr double least_cover = 0.3;
/// No opening of a solid is this much of the whole, which is its surface with all its openings.
constexpr double largest_opening = 0.4;
/// With gaps and openings of no more than this fraction of its area, the cover is not in doubt.
constexpr double few_holes = 0.2;

constexpr int probe_count = 64;

struct Probe {
  Vec3d point;
  /// The face that it lies on.
  std::size_t face;
};

std::array<Probe, probe_count> probes_on(std::span<const Triangle> surface, double area) {
  std::array<Probe, probe_count> probes{};
  std::size_t own = 0;
  double passed = surface[0].area();
  for (int probe = 0; probe < probe_count; ++probe) {
    while (passed < area * (probe + 0.5) / probe_count && own + 1 < surface.size()) {
      passed += surface[++own].area();
    }
    // Roberts' R2 sequence spreads the probes of one face evenly.
    const double u = std::fmod(0.5 + 0.7548776662 * probe, 1);
    const double v = std::fmod(0.3 + 0.5698402910 * probe, 1);
    const Triangle& t = surface[own];
    probes[probe] = {t.a + ((t.b - t.a) * (1 - v) + (t.c - t.a) * v) * std::sqrt(u), own};
  }
  return probes;
}

/// The surface's winding number at each probe. Far faces count as dipoles, in single precision and
/// for all the probes at once.
std::array<double, probe_count> windings_at(const std::array<Probe, probe_count>& probes,
                                            std::span<const Triangle> surface, double area) {
  const auto local = [origin = surface[0].a, scale = 1 / std::sqrt(area)](const Vec3d& point) {
    return (point - origin) * scale;
  };
  std::array<std::array<float, probe_count>, 3> places{};
  for (int p = 0; p < probe_count; ++p) {
    for (int axis = 0; axis < 3; ++axis)
      places[axis][p] = static_cast<float>(local(probes[p].point)[axis]);
  }
  std::array<double, probe_count> windings{};
  for (std::size_t f = 0; f < surface.size(); ++f) {
    tick("checking holes", f + 1, surface.size() + 1);
    const Triangle t = surface[f].map(local);
    const auto centre = to_vec3<float>(t.centroid());
    const auto vector_area = to_vec3<float>(t.vector_area());
    const double reach = std::max(3 * t.bounds().diagonal(), 1e-6);
    std::array<float, probe_count> terms;
    std::array<int, probe_count> is_near;
    int near_count = 0;
    for (int p = 0; p < probe_count; ++p) {
      const math::Vec3f offset = centre - math::Vec3f{places[0][p], places[1][p], places[2][p]};
      near_count += is_near[p] = int{dot(offset, offset) <= static_cast<float>(reach * reach)};
      terms[p] = kernel::dipole_winding(offset, vector_area);
    }
    for (int p = 0; near_count > 0 && p < probe_count; ++p) {
      if (is_near[p] == 0) continue;
      const Vec3d point = local(probes[p].point);
      const bool is_off_plane = f != probes[p].face && std::abs(dot(t.a - point, t.vector_area())) >
                                                           1e-9 * reach * reach * reach;
      terms[p] = is_off_plane ? static_cast<float>(kernel::winding_of_triangle(
                                    t.a - point, t.b - point, t.c - point))
                              : 0;
    }
    for (int p = 0; p < probe_count; ++p) windings[p] += terms[p];
  }
  return windings;
}

/// The share of the view behind a face that the surface fills, on average over its area. It is 1
/// for a closed surface, a half for half a sphere, and 0 for a flat or corrugated one. Faces that
/// are seen from the front count against it. The result is the least that the probes make likely,
/// so that a tangle of sheets does not pass by chance.
double cover_of(std::span<const Triangle> surface, double area) {
  double sum = 0;
  double sum_of_squares = 0;
  for (const double winding : windings_at(probes_on(surface, area), surface, area)) {
    const double cover = std::clamp(2 * winding, -1.0, 1.0);
    sum += cover;
    sum_of_squares += cover * cover;
  }
  const double mean = sum / probe_count;
  const double variance = std::max(sum_of_squares / probe_count - mean * mean, 0.0);
  return std::abs(mean) - 2 * std::sqrt(variance / probe_count);
}

class PatchSorter {
 public:
  PatchSorter(MeshView mesh, std::vector<OpenHalfEdge>& rim, ParityForest& patches)
      : mesh_(mesh),
        patches_(patches),
        areas_(areas_by_root(mesh, patches)),
        rims_(mesh, rim, patches, areas_),
        is_brim_(peel_brims(mesh, rims_, areas_, rim)),
        is_sheet_(mesh.faces.size()) {
    for (Index f = 0; f < is_brim_.size(); ++f) {
      if (is_brim_[f]) areas_[patches.find(f).root] -= mesh.triangle(f).area();
    }
    if (!is_brim_.empty()) rims_ = Rims(mesh, rim, patches, areas_);
    is_brim_.resize(mesh.faces.size());
    for (const Rims::Edge& edge : rims_.edges()) is_sheet_[edge.patch] = true;
  }

  std::vector<bool> run() && {
    ParityForest surfaces(mesh_.faces.size());
    const std::vector<Link> links = links_by_strength();
    for (const Link& link : links) surfaces.join(link.first, link.second, link.is_turned);
    find_solids(surfaces);
    const auto is_of_sheet = [&](const Link& link) { return bool{is_sheet_[link.first]}; };
    std::vector<Link> of_solids = links;
    // A patch may surround a volume by itself, though it does not with its neighbours.
    if (std::erase_if(of_solids, is_of_sheet) > 0) {
      ParityForest alone(mesh_.faces.size());
      find_solids(alone);
    }
    std::vector<bool> of_face(mesh_.faces.size());
    for (Index f = 0; f < of_face.size(); ++f)
      of_face[f] = is_brim_[f] || is_sheet_[patches_.find(f).root];
    for (const Link& link : of_solids) patches_.join(link.first, link.second, link.is_turned);
    return of_face;
  }

 private:
  /// Two patches that go on from each other.
  struct Link {
    Index first, second;
    bool is_turned;
    double strength;
  };

  /// Patches link along a gap, unless it is a small part of the smaller one's rim, as at the root
  /// of a fin. They also link at a vertex where they are nearly level, as around many holes.
  std::vector<Link> links_by_strength() const {
    const std::vector<Rims::Edge>& edges = rims_.edges();
    // The length of a patch's rim along gaps, less half of the rest.
    std::vector<double> lead_of_gaps(areas_.size());
    // The length along which two patches are wound alike, less the rest.
    std::map<std::pair<Index, Index>, double> agreements;
    for (const Rims::Edge& edge : edges) {
      const double size = length(rims_.step_of(edge));
      lead_of_gaps[edge.patch] += edge.partner != no_index ? size : -size / 2;
      if (edge.partner == no_index || edges[edge.partner].patch == edge.patch) continue;
      agreements[std::minmax(edge.patch, edges[edge.partner].patch)] +=
          std::copysign(size, -dot(rims_.step_of(edge), rims_.step_of(edges[edge.partner])));
    }
    std::vector<Link> links;
    for (const auto& [pair, agreement] : agreements) {
      const auto [a, b] = pair;
      const bool goes_on = (areas_[a] <= 2 * areas_[b] && lead_of_gaps[a] >= 0) ||
                           (areas_[b] <= 2 * areas_[a] && lead_of_gaps[b] >= 0);
      if (goes_on) links.push_back({a, b, agreement < 0, std::abs(agreement)});
    }
    std::vector<const Rims::Edge*> last_at(mesh_.vertices.size());
    for (const Rims::Edge& edge : edges) {
      const Rims::Edge* other = std::exchange(last_at[edge.from], &edge);
      if (other == nullptr || other->patch == edge.patch) continue;
      const double alignment = dot(edge.normal, other->normal);
      if (std::abs(alignment) > 0.7) {
        links.push_back({edge.patch, other->patch, alignment < 0, std::abs(alignment) - 1});
      }
    }
    std::ranges::stable_sort(links, std::greater(), &Link::strength);
    return links;
  }

  /// Of the patches that count as sheets so far, finds those whose surface is a solid's.
  void find_solids(ParityForest& surfaces) {
    std::vector<ParityForest::Place> places;
    for (const Rims::Edge& edge : rims_.edges()) places.push_back(surfaces.find(edge.patch));
    std::vector<double> largest(areas_.size());
    std::vector<double> openings(areas_.size());
    for (const Rims::Opening& opening : rims_.openings(places)) {
      largest[opening.surface] = std::max(largest[opening.surface], opening.area);
      openings[opening.surface] += opening.area;
    }
    std::vector<double> holes = openings;
    for (const Rims::Edge& edge : rims_.edges()) {
      if (edge.partner == no_index) continue;
      holes[surfaces.find(edge.patch).root] += edge.reach * length(rims_.step_of(edge));
    }

    std::vector<Index> surface_of(areas_.size(), no_index);
    std::vector<double> areas(areas_.size());
    for (Index f = 0; f < areas_.size(); ++f) {
      const Index patch = patches_.find(f).root;
      if (!is_sheet_[patch]) continue;
      areas[surfaces.find(patch).root] += areas_[f];
      if (!is_brim_[f]) surface_of[f] = surfaces.find(patch).root;
    }
    for_each_group(surface_of, [&](Index root, std::span<const Index> faces) {
      const auto cover = [&] {
        std::vector<Triangle> wound;
        wound.reserve(faces.size());
        for (const Index f : faces) {
          const bool is_turned = surfaces.find(patches_.find(f).root).turned;
          wound.push_back(
              Triangle::of(mesh_.vertices, is_turned ? reversed(mesh_.faces[f]) : mesh_.faces[f]));
        }
        return cover_of(wound, areas[root]);
      };
      if (!(largest[root] < largest_opening * (areas[root] + openings[root]))) return;
      if (holes[root] > few_holes * areas[root] && !(cover() >= least_cover)) return;
      for (const Index f : faces) is_sheet_[patches_.find(f).root] = false;
    });
  }

  MeshView mesh_;
  ParityForest& patches_;
  std::vector<double> areas_;
  Rims rims_;
  std::vector<bool> is_brim_;
  /// For each patch, at its root.
  std::vector<bool> is_sheet_;
};

}  // namespace

std::vector<bool> sort_open_patches(MeshView mesh, std::vector<OpenHalfEdge>& rim,
                                    ParityForest& patches) {
  return PatchSorter(mesh, rim, patches).run();
}

}  // namespace headrace::mesh
