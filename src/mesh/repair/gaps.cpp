#include "mesh/repair/gaps.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "mesh/arrays.hpp"

namespace headrace::mesh {
namespace {

/// The vertices at the ends of open edges, each once, in order.
std::vector<NumberedPoint> rim_vertices(const MeshArrays& mesh, const std::vector<RimSide>& rim) {
  std::vector<bool> on_rim(mesh.vertices.size());
  for (const RimSide side : rim) on_rim[side.from(mesh)] = on_rim[side.to(mesh)] = true;
  std::vector<NumberedPoint> vertices;
  for (Index v = 0; v < on_rim.size(); ++v) {
    if (on_rim[v]) vertices.push_back({to_vec3(mesh.vertices[v]), v});
  }
  return vertices;
}

/// A vertex on a face's side, the share `along` of the way from its start.
struct Cut {
  RimSide side;
  double along;
  Index vertex;

  auto operator<=>(const Cut&) const = default;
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
    const Vec3d offset = point - one.start(mesh);
    const Vec3d step = one.step(mesh);
    return length(offset - step * std::clamp(dot(offset, step) / dot(step, step), 0.0, 1.0));
  };
  return distance_from(side.corner) <
         std::min(distance_from(side.corner + 1), distance_from(side.corner + 2));
}

/// In the order of the rim, and along each side.
std::vector<Cut> find_cuts(const MeshArrays& mesh, const std::vector<RimSide>& rim,
                           double tolerance, double margin) {
  const PointBvh bvh = bvh_of(rim_vertices(mesh, rim));
  // Countless sides along one line would each be cut at every vertex.
  const std::size_t most_cuts = 8 * rim.size() + 4096;
  std::int64_t budget = 2000 * std::ssize(rim) + 100'000'000;
  std::vector<Cut> cuts;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    if (cuts.size() > most_cuts || budget < 0) return {};
    tick("repairing", 16 * i, 16 * rim.size());
    const Face& face = mesh.faces[rim[i].face];
    const Vec3d start = rim[i].start(mesh);
    const Vec3d step = rim[i].step(mesh);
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
    std::sort(cuts.data() + first, cuts.data() + cuts.size());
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
    for (; count < cuts.size() && cuts[count].side == side; ++count) {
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
  std::vector<double> reach(mesh.vertices.size(), tolerance);
  for (const RimSide side : gently ? std::span(rim) : std::span<const RimSide>()) {
    const double limit = length(side.step(mesh)) / 4;
    for (const Index v : {side.from(mesh), side.to(mesh)}) reach[v] = std::min(reach[v], limit);
  }

  const std::vector<NumberedPoint> candidates = rim_vertices(mesh, rim);
  const PointBvh bvh = bvh_of(candidates);
  std::vector<Index> target(mesh.vertices.size());
  std::iota(target.begin(), target.end(), 0);
  std::size_t welded = 0;
  std::int64_t budget = 200 * std::ssize(candidates) + 100'000'000;
  // Each vertex goes to the first one in reach. Chains would let it wander any distance.
  for (std::size_t i = 0; i < candidates.size() && budget > 0; ++i) {
    tick("repairing", i, candidates.size());
    const NumberedPoint& kept = candidates[i];
    const Index v = kept.id;
    if (target[v] != v) continue;
    for_each_in(bvh, kept.box().grown(reach[v]), [&](const NumberedPoint& other) {
      --budget;
      if (other.id > v && target[other.id] == other.id &&
          length(other.point - kept.point) <= std::min(reach[v], reach[other.id])) {
        target[other.id] = v;
        ++welded;
      }
    });
  }
  renumber_vertices(mesh, target);
  return welded;
}

std::size_t stitch_t_junctions(MeshArrays& mesh, const std::vector<RimSide>& rim, double tolerance,
                               double margin) {
  std::vector<Cut> cuts = find_cuts(mesh, rim, tolerance, margin);
  if (!cuts.empty()) cuts = cuts_that_join(mesh, rim, cuts, 16 * tolerance);
  if (cuts.empty() || mesh.faces.size() + cuts.size() > limits::triangles) return 0;
  std::sort(cuts.begin(), cuts.end());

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
      while (next != cuts.end() && next->side == RimSide{f, corner}) ++next;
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
