#include "mesh/repair/gaps.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "mesh/arrays.hpp"

namespace headrace::mesh {
namespace {

PointBvh bvh_of_vertices(const MeshArrays& mesh, const std::vector<Index>& vertices) {
  std::vector<NumberedPoint> entries;
  entries.reserve(vertices.size());
  for (const Index v : vertices) entries.push_back({to_vec3(mesh.vertices[v]), v});
  return bvh_of(std::move(entries));
}

/// A vertex on a face's side, the share `along` of the way from its start.
struct Cut {
  RimSide side;
  double along;
  Index vertex;

  auto order() const { return std::tie(side.face, side.corner, along, vertex); }
};

bool segment_meets(const Vec3d& start, const Vec3d& step, const Aabb& box) {
  double enter = 0;
  double leave = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = box.low[axis] - start[axis];
    const double high = box.high[axis] - start[axis];
    if (step[axis] == 0) {
      if (low > 0 || high < 0) return false;
      continue;
    }
    enter = std::max(enter, std::min(low / step[axis], high / step[axis]));
    leave = std::min(leave, std::max(low / step[axis], high / step[axis]));
  }
  return enter <= leave;
}

/// Near a corner, a point may be in reach of two sides. Cutting both would leave a face of no area.
bool is_nearest_side(const MeshArrays& mesh, RimSide side, const Vec3d& point) {
  const auto distance_from = [&](Index corner) {
    const RimSide one{side.face, corner % 3};
    const Vec3d start = to_vec3(mesh.vertices[one.from(mesh)]);
    const Vec3d step = to_vec3(mesh.vertices[one.to(mesh)]) - start;
    const double along = std::clamp(dot(point - start, step) / dot(step, step), 0.0, 1.0);
    return length(point - start - step * along);
  };
  return distance_from(side.corner) <
         std::min(distance_from(side.corner + 1), distance_from(side.corner + 2));
}

/// In the order of the rim, and along each side.
std::vector<Cut> find_cuts(const MeshArrays& mesh, const std::vector<RimSide>& rim,
                           double tolerance, double margin) {
  const PointBvh bvh = bvh_of_vertices(mesh, rim_vertices(mesh, rim));
  // Countless sides along one line would each be cut at every vertex.
  const std::size_t most_cuts = 8 * rim.size() + 4096;
  std::int64_t budget = 2000 * std::ssize(rim) + 100'000'000;
  std::vector<Cut> cuts;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    if (cuts.size() > most_cuts || budget < 0) return {};
    tick("repairing", 16 * i, 16 * rim.size());
    const Face& face = mesh.faces[rim[i].face];
    const Vec3d start = to_vec3(mesh.vertices[rim[i].from(mesh)]);
    const Vec3d step = to_vec3(mesh.vertices[rim[i].to(mesh)]) - start;
    // Staying well under the face's height keeps every piece of it right side up.
    const double height = 2 * Triangle::of(mesh.vertices, face).area() / length(step);
    const double reach = std::min({tolerance, length(step) / 100, height / 2});
    const double end_share = margin / length(step);
    const std::size_t first = cuts.size();
    bvh.search(
        [&](const math::BvhNode& node) {
          return segment_meets(start, step, node.box.grown(reach));
        },
        [&](const NumberedPoint& entry) {
          --budget;
          const Vec3d offset = entry.point - start;
          const double along = dot(offset, step) / dot(step, step);
          if (along > end_share && along < 1 - end_share &&
              length(offset - step * along) <= reach &&
              std::find(face.begin(), face.end(), entry.id) == face.end() &&
              is_nearest_side(mesh, rim[i], entry.point)) {
            cuts.push_back({rim[i], along, entry.id});
          }
        });
    std::sort(cuts.data() + first, cuts.data() + cuts.size(),
              [](const Cut& a, const Cut& b) { return a.order() < b.order(); });
  }
  return cuts;
}

/// Calls `visit(cuts of the side, vertices along it)` for each rim side.
template <class Visit>
void for_each_chain(const MeshArrays& mesh, const std::vector<RimSide>& rim,
                    std::span<const Cut> cuts, const Visit& visit) {
  std::vector<Index> chain;
  for (const RimSide side : rim) {
    chain.assign(1, side.from(mesh));
    std::size_t count = 0;
    for (; count < cuts.size() && cuts[count].side.face == side.face &&
           cuts[count].side.corner == side.corner;
         ++count) {
      chain.push_back(cuts[count].vertex);
    }
    chain.push_back(side.to(mesh));
    visit(cuts.first(count), chain);
    cuts = cuts.subspan(count);
  }
}

/// Those on sides of which some piece then meets another. A corner that only touches is let be.
/// Pieces up to `least_length` do not count, as two corners that nearly meet may cut each other.
std::vector<Cut> cuts_that_join(const MeshArrays& mesh, const std::vector<RimSide>& rim,
                                const std::vector<Cut>& cuts, double least_length) {
  using Piece = std::pair<Index, Index>;
  std::vector<Piece> pieces;
  for_each_chain(mesh, rim, cuts, [&](std::span<const Cut>, const std::vector<Index>& chain) {
    for (std::size_t i = 1; i < chain.size(); ++i) {
      pieces.emplace_back(std::minmax(chain[i - 1], chain[i]));
    }
  });
  std::sort(pieces.begin(), pieces.end());
  std::vector<Cut> useful;
  for_each_chain(mesh, rim, cuts, [&](std::span<const Cut> own, const std::vector<Index>& chain) {
    for (std::size_t i = 1; !own.empty() && i < chain.size(); ++i) {
      const Piece piece = std::minmax(chain[i - 1], chain[i]);
      const auto [first, last] = std::equal_range(pieces.begin(), pieces.end(), piece);
      const Vec3d step = to_vec3(mesh.vertices[piece.first]) - to_vec3(mesh.vertices[piece.second]);
      if (last - first == 1 || length(step) <= least_length) continue;
      useful.insert(useful.end(), own.begin(), own.end());
      return;
    }
  });
  return useful;
}

using SideCuts = std::array<std::span<const Cut>, 3>;

/// Fans the first cut side from the opposite corner. The fan's two outer faces take the others.
void split(const Face& face, const SideCuts& cuts, std::vector<Face>& out) {
  for (int corner = 0; corner < 3; ++corner) {
    const std::span<const Cut> own = cuts[corner];
    if (own.empty()) continue;
    const int next = (corner + 1) % 3;
    const int apex = (corner + 2) % 3;
    split({face[corner], own.front().vertex, face[apex]}, {{{}, {}, cuts[apex]}}, out);
    for (std::size_t i = 1; i < own.size(); ++i) {
      out.push_back({own[i - 1].vertex, own[i].vertex, face[apex]});
    }
    split({own.back().vertex, face[next], face[apex]}, {{{}, cuts[next], {}}}, out);
    return;
  }
  out.push_back(face);
}

}  // namespace

double gap_tolerance(std::span<const Point> vertices, double widening) {
  const Aabb box = box_of(vertices);
  const double diagonal = box.diagonal();
  const double farthest = length(max(-box.low, box.high));
  const auto is_single = [](const Point& p) {
    return std::all_of(p.begin(), p.end(), [](double x) { return static_cast<float>(x) == x; });
  };
  // Far from the origin, single precision's own steps are wider than a millionth of the mesh.
  const bool single = farthest < 1e38 && std::ranges::all_of(vertices, is_single);
  return std::min(widening * std::max(single ? 0x1p-22 * farthest : 0, 1e-6 * diagonal),
                  1e-4 * diagonal);
}

std::size_t weld_near_vertices(MeshArrays& mesh, const std::vector<RimSide>& rim, double tolerance,
                               bool gently) {
  const auto at = [&](Index v) { return to_vec3(mesh.vertices[v]); };
  std::vector<double> reach(mesh.vertices.size(), tolerance);
  for (const RimSide side : gently ? std::span(rim) : std::span<const RimSide>()) {
    const Index a = side.from(mesh);
    const Index b = side.to(mesh);
    const double limit = length(at(a) - at(b)) / 4;
    reach[a] = std::min(reach[a], limit);
    reach[b] = std::min(reach[b], limit);
  }

  const std::vector<Index> candidates = rim_vertices(mesh, rim);
  const PointBvh bvh = bvh_of_vertices(mesh, candidates);
  std::vector<Index> target(mesh.vertices.size());
  std::iota(target.begin(), target.end(), 0);
  std::size_t welded = 0;
  std::int64_t budget = 200 * std::ssize(candidates) + 100'000'000;
  // Each vertex goes to the first one in reach. Chains would let it wander any distance.
  for (std::size_t i = 0; i < candidates.size() && budget > 0; ++i) {
    tick("repairing", i, candidates.size());
    const Index v = candidates[i];
    if (target[v] != v) continue;
    for_each_in(bvh, Aabb{at(v), at(v)}.grown(reach[v]), [&](const NumberedPoint& other) {
      --budget;
      if (other.id > v && target[other.id] == other.id &&
          length(other.point - at(v)) <= std::min(reach[v], reach[other.id])) {
        target[other.id] = v;
        ++welded;
      }
    });
  }
  for (Face& face : mesh.faces) {
    for (Index& v : face) v = target[v];
  }
  return welded;
}

std::size_t stitch_t_junctions(MeshArrays& mesh, const std::vector<RimSide>& rim, double tolerance,
                               double margin) {
  std::vector<Cut> cuts = find_cuts(mesh, rim, tolerance, margin);
  if (!cuts.empty()) cuts = cuts_that_join(mesh, rim, cuts, 16 * tolerance);
  if (cuts.empty() || mesh.faces.size() + cuts.size() > limits::triangles) return 0;
  std::sort(cuts.begin(), cuts.end(),
            [](const Cut& a, const Cut& b) { return a.order() < b.order(); });

  number_faces(mesh);
  std::vector<Face> faces;
  std::vector<Index> face_parts;
  std::vector<std::int32_t> source_faces;
  faces.reserve(mesh.faces.size() + cuts.size());
  source_faces.reserve(faces.capacity());
  auto next = cuts.begin();
  for (Index f = 0; f < mesh.faces.size(); ++f) {
    SideCuts own;
    for (Index corner = 0; corner < 3; ++corner) {
      const auto first = next;
      while (next != cuts.end() && next->side.face == f && next->side.corner == corner) ++next;
      own[corner] = {first, next};
    }
    split(mesh.faces[f], own, faces);
    if (!mesh.face_parts.empty()) face_parts.resize(faces.size(), mesh.face_parts[f]);
    while (source_faces.size() < faces.size()) source_faces.push_back(mesh.source_faces[f]);
  }
  mesh.faces = std::move(faces);
  mesh.face_parts = std::move(face_parts);
  mesh.source_faces = std::move(source_faces);
  return cuts.size();
}

}  // namespace headrace::mesh
