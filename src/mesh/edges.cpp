#include "mesh/edges.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace headrace::mesh {
namespace {

template <class Visit>
void for_each_half_edge(std::span<const Face> faces, const Index* by_vertex, const Visit& visit) {
  constexpr std::size_t ahead = 16;
  for (Index f = 0; f < faces.size(); ++f) {
    tick("finding edges", f, faces.size());
    if (f + ahead < faces.size()) {
      for (const Index v : faces[f + ahead]) __builtin_prefetch(by_vertex + v);
    }
    const Face face = faces[f];
#pragma GCC unroll 3
    for (Index corner = 0; corner < 3; ++corner) {
      const Index from = face[corner];
      const Index to = face[(corner + 1) % 3];
      if (from != to) visit(std::min(from, to), HalfEdge(std::max(from, to), f, corner, from < to));
    }
  }
}

}  // namespace

EdgeTable::EdgeTable(std::span<const Face> faces, std::size_t vertex_count)
    : ends_(vertex_count), halves_(3 * faces.size()) {
  Index* ends = ends_.data();
  HalfEdge* halves = halves_.data();
  std::fill_n(ends, vertex_count, 0);
  for_each_half_edge(faces, ends, [&](Index low, HalfEdge) { ++ends[low]; });
  std::exclusive_scan(ends, ends + vertex_count, ends, Index{0});
  for_each_half_edge(faces, ends, [&](Index low, HalfEdge half) { halves[ends[low]++] = half; });
  for (std::size_t v = 0; v < vertex_count; ++v) {
    tick("finding edges", v, vertex_count);
    std::sort(halves + (v == 0 ? 0 : ends[v - 1]), halves + ends[v]);
  }
}

Topology topology_of(const MeshArrays& mesh) {
  Topology topology{true, true};
  ParityForest components(mesh.faces.size());
  EdgeTable(mesh.faces, mesh.vertices.size()).for_each([&](const Edge& edge) {
    topology.closed &= edge.balance() == 0;
    topology.is_one_manifold &= edge.halves.size() <= 2;
    components.join(edge.halves.front().face(), edge.halves.back().face());
  });
  topology.is_one_manifold = topology.is_one_manifold && components.is_one_set();
  return topology;
}

std::vector<OpenEdge> net_edges(std::vector<OpenEdge> edges) {
  const auto ends_of = [](const OpenEdge& edge) {
    return std::pair(std::min(edge.from, edge.to), std::max(edge.from, edge.to));
  };
  std::ranges::sort(edges, {}, ends_of);
  std::vector<OpenEdge> net;
  for (auto edge = edges.begin(); edge != edges.end();) {
    const auto [low, high] = ends_of(*edge);
    std::int64_t balance = 0;
    for (; edge != edges.end() && ends_of(*edge) == std::pair(low, high); ++edge) {
      balance +=
          std::int64_t{edge->count} * (int{edge->from < edge->to} - int{edge->from > edge->to});
    }
    if (balance > 0) net.push_back({low, high, static_cast<Index>(balance)});
    if (balance < 0) net.push_back({high, low, static_cast<Index>(-balance)});
  }
  return net;
}

}  // namespace headrace::mesh
