#include "mesh/repair/gaps.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "mesh/arrays.hpp"

namespace headrace::mesh {
namespace {

/// The vertices at the ends of open edges, each once, in order.
std::vector<NumberedPoint> open_vertices(const MeshArrays& mesh,
                                         const std::vector<OpenHalfEdge>& open) {
  std::vector<bool> is_open(mesh.vertices.size());
  for (const OpenHalfEdge half : open) is_open[half.from(mesh)] = is_open[half.to(mesh)] = true;
  std::vector<NumberedPoint> vertices;
  for (Index v = 0; v < is_open.size(); ++v) {
    if (is_open[v]) vertices.push_back({to_vec3(mesh.vertices[v]), v});
  }
  return vertices;
}

/// A vertex on an open edge, the fraction `along` of the way from its start.
struct Cut {
  OpenHalfEdge half;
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

/// Near a corner, a point may be in reach of two edges. Cutting both would leave a degenerate face.
bool is_nearest_edge(const MeshArrays& mesh, OpenHalfEdge half, const Vec3d& point) {
  const auto distance_from = [&](Index corner) {
    const OpenHalfEdge one{half.face, corner % 3};
    const Vec3d offset = point - one.start(mesh);
    const Vec3d step = one.step(mesh);
    return length(offset - step * std::clamp(dot(offset, step) / dot(step, step), 0.0, 1.0));
  };
  return distance_from(half.corner) <
         std::min(distance_from(half.corner + 1), distance_from(half.corner + 2));
}

/// Gives the cuts in the order of `open`, and along each edge.
std::vector<Cut> find_cuts(const MeshArrays& mesh, const std::vector<OpenHalfEdge>& open,
                           double tolerance, double margin) {
  const PointBvh bvh = bvh_of(open_vertices(mesh, open));
  // Without a limit, countless edges along one line would each be cut at every vertex.
  const std::size_t most_cuts = 8 * open.size() + 4096;
  std::int64_t budget = 2000 * std::ssize(open) + 100'000'000;
  std::vector<Cut> cuts;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (cuts.size() > most_cuts || budget < 0) return {};
    tick("repairing", 16 * i, 16 * open.size());
    const Face& face = mesh.faces[open[i].face];
    const Vec3d start = open[i].start(mesh);
    const Vec3d step = open[i].step(mesh);
    // A reach well under the face's height keeps the split triangles from folding over.
    const double height = 2 * Triangle::of(mesh.vertices, face).area() / length(step);
    const double reach = std::min({tolerance, length(step) / 100, height / 2});
    const double end_fraction = margin / length(step);
    const std::size_t first = cuts.size();
    bvh.search(
        [&](const math::BvhNode& node) {
          return segment_meets(start, step, node.box.grown(reach));
        },
        [&](const NumberedPoint& entry) {
          --budget;
          const Vec3d offset = entry.point - start;
          const double along = dot(offset, step) / dot(step, step);
          if (along > end_fraction && along < 1 - end_fraction &&
              length(offset - step * along) <= reach &&
              std::find(face.begin(), face.end(), entry.id) == face.end() &&
              is_nearest_edge(mesh, open[i], entry.point)) {
            cuts.push_back({open[i], along, entry.id});
          }
        });
    std::sort(cuts.data() + first, cuts.data() + cuts.size());
  }
  return cuts;
}

/// Calls `visit(cuts of the edge, vertices along it)` for each open half-edge.
template <class Visit>
void for_each_chain(const MeshArrays& mesh, const std::vector<OpenHalfEdge>& open,
                    std::span<const Cut> cuts, const Visit& visit) {
  std::vector<Index> chain;
  for (const OpenHalfEdge half : open) {
    chain.assign(1, half.from(mesh));
    std::size_t count = 0;
    for (; count < cuts.size() && cuts[count].half == half; ++count) {
      chain.push_back(cuts[count].vertex);
    }
    chain.push_back(half.to(mesh));
    visit(cuts.first(count), chain);
    cuts = cuts.subspan(count);
  }
}

/// Keeps the cuts of an edge only if one of its segments then has a partner, so a corner that only
/// touches an edge cuts nothing. Segments up to `least_length` do not count, as two corners that
/// nearly meet may cut each other's edges.
std::vector<Cut> cuts_that_join(const MeshArrays& mesh, const std::vector<OpenHalfEdge>& open,
                                const std::vector<Cut>& cuts, double least_length) {
  using Segment = std::pair<Index, Index>;
  std::vector<Segment> segments;
  for_each_chain(mesh, open, cuts, [&](std::span<const Cut>, const std::vector<Index>& chain) {
    for (std::size_t i = 1; i < chain.size(); ++i) {
      segments.emplace_back(std::minmax(chain[i - 1], chain[i]));
    }
  });
  std::sort(segments.begin(), segments.end());
  std::vector<Cut> useful;
  for_each_chain(mesh, open, cuts, [&](std::span<const Cut> own, const std::vector<Index>& chain) {
    for (std::size_t i = 1; !own.empty() && i < chain.size(); ++i) {
      const Segment segment = std::minmax(chain[i - 1], chain[i]);
      const auto [first, last] = std::equal_range(segments.begin(), segments.end(), segment);
      const Vec3d step =
          to_vec3(mesh.vertices[segment.first]) - to_vec3(mesh.vertices[segment.second]);
      if (last - first == 1 || length(step) <= least_length) continue;
      useful.insert(useful.end(), own.begin(), own.end());
      return;
    }
  });
  return useful;
}

using EdgeCuts = std::array<std::span<const Cut>, 3>;

/// Fans the first cut edge from the opposite corner. The fan's outer faces take the other cuts.
void split(const Face& face, const EdgeCuts& cuts, std::vector<Face>& out) {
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

std::size_t weld_near_vertices(MeshArrays& mesh, const std::vector<OpenHalfEdge>& open,
                               double tolerance, bool gently) {
  std::vector<double> reach(mesh.vertices.size(), tolerance);
  for (const OpenHalfEdge half : gently ? std::span(open) : std::span<const OpenHalfEdge>()) {
    const double limit = length(half.step(mesh)) / 4;
    for (const Index v : {half.from(mesh), half.to(mesh)}) reach[v] = std::min(reach[v], limit);
  }

  const std::vector<NumberedPoint> candidates = open_vertices(mesh, open);
  const PointBvh bvh = bvh_of(candidates);
  std::vector<Index> target = numbers_below(mesh.vertices.size());
  std::size_t welded = 0;
  std::int64_t budget = 200 * std::ssize(candidates) + 100'000'000;
  // Each vertex joins the first one in reach. Welding in chains could move it any distance.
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

std::size_t stitch_t_junctions(MeshArrays& mesh, const std::vector<OpenHalfEdge>& open,
                               double tolerance, double margin) {
  std::vector<Cut> cuts = find_cuts(mesh, open, tolerance, margin);
  if (!cuts.empty()) cuts = cuts_that_join(mesh, open, cuts, 16 * tolerance);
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
    EdgeCuts own;
    for (Index corner = 0; corner < 3; ++corner) {
      const auto first = next;
      while (next != cuts.end() && next->half == OpenHalfEdge{f, corner}) ++next;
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
