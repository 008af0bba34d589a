#include <algorithm>
#include <unordered_map>

#include "mesh/arrays.hpp"
#include "mesh/repair/copies.hpp"
#include "mesh/repair/survey.hpp"

namespace headrace::mesh {
namespace {

/// Faces that are joined across edges at which just two meet, and do not fold back.
struct Side {
  std::span<const Index> faces;
  /// The sum of a hash over the rim's edges, which reversing them negates.
  std::uint64_t rim = 0;
  bool is_attached = false;
};

class TwinFinder {
 public:
  TwinFinder(MeshArrays& mesh, double tolerance)
      : mesh_(mesh), tolerance_(tolerance), sides_(mesh.faces.size()), drop_(mesh.faces.size()) {}

  bool run(const EdgeTable& edges) {
    std::vector<bool> is_attached(mesh_.faces.size());
    edges.for_each([&](const Edge& edge) {
      const auto halves = edge.halves;
      if (halves.size() == 2 && !fold_together(mesh_, halves[0], halves[1])) {
        sides_.join(halves[0].face(), halves[1].face(), halves[0].ascends() == halves[1].ascends());
      }
      for (const HalfEdge half : halves) {
        if (halves.size() > 2) is_attached[half.face()] = true;
      }
    });

    std::unordered_map<std::uint64_t, Side> by_rim;
    for_each_group(roots_of(sides_, mesh_.faces.size()), [&](Index, std::span<const Index> faces) {
      Side side{faces};
      for (const Index f : faces) {
        const Face face = wound_as_side(f);
        for (int i = 0; i < 3; ++i) {
          const std::uint64_t hash = hash_of_edge(face[i], face[(i + 1) % 3]);
          side.rim += face[i] < face[(i + 1) % 3] ? hash : -hash;
        }
        side.is_attached = side.is_attached || is_attached[f];
      }
      if (side.rim == 0) return;
      const auto [first, is_new] = by_rim.try_emplace(std::min(side.rim, -side.rim), side);
      if (!is_new && coincide(first->second, side)) recut(first->second, side);
    });
    if (has_recut_) drop_faces(mesh_, drop_);
    return has_recut_;
  }

 private:
  Face wound_as_side(Index face) {
    return sides_.find(face).turned ? reversed(mesh_.faces[face]) : mesh_.faces[face];
  }

  bool coincide(const Side& a, const Side& b) {
    if (a.faces.size() == 1 && b.faces.size() == 1) return false;  // They are copies already.
    const Vec3d apex = to_vec3(mesh_.vertices[mesh_.faces[a.faces[0]][0]]);
    const auto measure = [&](const Side& side) {
      std::pair<double, double> sums;
      for (const Index f : side.faces) {
        const auto triangle = Triangle::of(mesh_.vertices, wound_as_side(f));
        sums = {sums.first + triangle.area(), sums.second + triangle.volume(apex)};
      }
      return sums;
    };
    const auto [area, volume] = measure(a);
    const auto [other_area, other_volume] = measure(b);
    const double between = std::abs(volume - (a.rim == b.rim ? other_volume : -other_volume));
    // The two diagonals of a warped quad make a tetrahedron, which is a solid only if it is alone.
    if (a.faces.size() == 2 && b.faces.size() == 2 && a.is_attached) {
      return between <= most_quad_warp * std::pow(area + other_area, 1.5);
    }
    return between <= tolerance_ * area && std::abs(area - other_area) <= 1e-3 * area;
  }

  void recut(const Side& model, const Side& twin) {
    number_faces(mesh_);
    has_recut_ = true;
    for (std::size_t i = 0; i < model.faces.size(); ++i) {
      const Face face = wound_as_side(model.faces[i]);
      const Index place = i < twin.faces.size() ? twin.faces[i] : append_copy(mesh_, twin.faces[0]);
      mesh_.faces[place] = model.rim == twin.rim ? face : reversed(face);
    }
    drop_.resize(mesh_.faces.size());
    for (std::size_t i = model.faces.size(); i < twin.faces.size(); ++i)
      drop_[twin.faces[i]] = true;
  }

  MeshArrays& mesh_;
  double tolerance_;
  ParityForest sides_;
  std::vector<bool> drop_;
  bool has_recut_ = false;
};

}  // namespace

bool cut_twins_alike(MeshArrays& mesh, const EdgeTable& edges, double tolerance) {
  return TwinFinder(mesh, tolerance).run(edges);
}

}  // namespace headrace::mesh
