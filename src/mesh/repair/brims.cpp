#include "mesh/repair/brims.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "mesh/edges.hpp"

namespace headrace::mesh {
namespace {

/// The cosines of a brim's steepest slope, and of the least angle at which it meets the rest.
constexpr double least_levelness = 0.8;
constexpr double crease_cosine = 0.75;

/// Open edges that hang together.
struct Loop {
  Index patch;
  std::vector<Index> faces{};
  /// The vector area that the loop surrounds. It points as the faces of a flat patch within it do.
  Vec3d area{};
  /// The length along gaps, less the rest.
  double lead_of_gaps = 0;
};

std::vector<Loop> loops_of(MeshView mesh, std::span<const OpenHalfEdge> rim, const Rims& rims) {
  ParityForest sets(mesh.vertices.size());
  for (const Rims::Edge& edge : rims.edges()) sets.join(edge.from, edge.to);
  std::unordered_map<Index, std::size_t> numbers;
  std::vector<Loop> loops;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    const Index root = sets.find(rim[i].from(mesh)).root;
    const auto [entry, is_new] = numbers.try_emplace(root, loops.size());
    Loop& loop = is_new ? loops.emplace_back(Loop{rims.edges()[i].patch}) : loops[entry->second];
    const Vec3d step = rim[i].step(mesh);
    loop.faces.push_back(rim[i].face);
    loop.area = loop.area + cross(rim[i].start(mesh) - to_vec3(mesh.vertices[root]), step) * 0.5;
    loop.lead_of_gaps += rims.edges()[i].partner != no_index ? length(step) : -length(step);
  }
  return loops;
}

class BrimPeeler {
 public:
  explicit BrimPeeler(MeshView mesh)
      : mesh_(mesh), across_(mesh.faces.size()), is_brim_(mesh.faces.size()) {
    EdgeTable(mesh.faces, mesh.vertices.size()).for_each([&](const Edge& edge) {
      for (std::size_t i = 0; i < 2 && edge.halves.size() == 2; ++i) {
        const HalfEdge own = edge.halves[i];
        const HalfEdge other = edge.halves[1 - i];
        across_[own.face()][own.corner()] = {other.face(), other.corner()};
      }
    });
  }

  /// Spreads from the loop over the faces that are level with it. They are a brim if they end at a
  /// crease, and the edges beyond it are then added to `rim`.
  void peel(const Loop& loop, std::vector<OpenHalfEdge>& rim) {
    std::vector<Index> faces;
    const auto take = [&](Index face) {
      if (!is_brim_[face]) faces.push_back(face);
      is_brim_[face] = true;
    };
    std::ranges::for_each(loop.faces, take);
    std::vector<OpenHalfEdge> beyond;
    double lead_of_creases = 0;
    for (std::size_t visited = 0; visited < faces.size();) {
      const Index face = faces[visited++];
      for (const auto next : across_[face]) {
        if (!next || is_brim_[next->face]) continue;
        if (is_level(mesh_, next->face, loop)) {
          take(next->face);
          continue;
        }
        beyond.push_back(*next);
        const double alignment =
            dot(mesh_.triangle(face).unit_normal(), mesh_.triangle(next->face).unit_normal());
        lead_of_creases += std::copysign(length(next->step(mesh_)), crease_cosine - alignment);
      }
    }
    if (lead_of_creases > 0) {
      rim.insert(rim.end(), beyond.begin(), beyond.end());
    } else {
      for (const Index face : faces) is_brim_[face] = false;
    }
  }

  static bool is_level(MeshView mesh, Index face, const Loop& loop) {
    return dot(mesh.triangle(face).unit_normal(), loop.area) > least_levelness * length(loop.area);
  }

  std::vector<bool> take() && { return std::move(is_brim_); }

 private:
  MeshView mesh_;
  /// The other half of each face's edges, where just two faces meet.
  std::vector<std::array<std::optional<OpenHalfEdge>, 3>> across_;
  std::vector<bool> is_brim_;
};

}  // namespace

std::vector<bool> peel_brims(MeshView mesh, const Rims& rims, std::span<const double> areas,
                             std::vector<OpenHalfEdge>& rim) {
  std::vector<Loop> loops = loops_of(mesh, rim, rims);
  std::erase_if(loops, [&](const Loop& loop) {
    const auto is_level = [&](Index face) { return BrimPeeler::is_level(mesh, face, loop); };
    const bool is_all_flat = areas[loop.patch] < 1.0001 * length(loop.area);
    return loop.lead_of_gaps > 0 || is_all_flat || !std::ranges::all_of(loop.faces, is_level);
  });
  if (loops.empty()) return {};

  BrimPeeler peeler(mesh);
  for (const Loop& loop : loops) peeler.peel(loop, rim);
  std::vector<bool> is_brim = std::move(peeler).take();
  if (std::ranges::count(is_brim, true) == 0) return {};
  std::erase_if(rim, [&](const OpenHalfEdge& half) { return is_brim[half.face]; });
  return is_brim;
}

}  // namespace headrace::mesh
