#include "mesh/edges.hpp"

#include <algorithm>
#include <array>
#include <bit>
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
      // A branch here would be mispredicted half the time.
      const Index low = to ^ ((from ^ to) & -Index{from < to});
      if (from != to) visit(low, HalfEdge(low ^ from ^ to, f, corner, from < to));
    }
  }
}

/// Nearly every vertex has at most this many half-edges to higher vertices.
constexpr std::size_t short_run = 12;

/// Sorts the first `count` of `short_run` half-edges, with no branch to mispredict (Batcher 1968).
void sort_short_run(HalfEdge* halves, std::size_t count) {
  static constexpr auto network = [] {
    std::array<std::array<std::size_t, 2>, 42> pairs{};
    std::size_t size = 0;
    for (std::size_t p = 1; p < short_run; p *= 2) {
      for (std::size_t k = p; k >= 1; k /= 2) {
        for (std::size_t i = k % p; i + k < short_run; ++i) {
          if ((i - k % p) / k % 2 == 0 && i / (2 * p) == (i + k) / (2 * p))
            pairs.at(size++) = {i, i + k};
        }
      }
    }
    return pairs;
  }();
  std::array<std::uint64_t, short_run> keys;
#pragma GCC unroll 12
  for (std::size_t i = 0; i < short_run; ++i) {
    keys[i] = std::bit_cast<std::uint64_t>(halves[i]) | -std::uint64_t{i >= count};
  }
#pragma GCC unroll 42
  for (const auto [low, high] : network) {
    const std::uint64_t first = keys[low];
    const std::uint64_t second = keys[high];
    keys[low] = first < second ? first : second;
    keys[high] = first ^ second ^ keys[low];
  }
  HalfEdge unwanted;
#pragma GCC unroll 12
  for (std::size_t i = 0; i < short_run; ++i) {
    *(i < count ? halves + i : &unwanted) = std::bit_cast<HalfEdge>(keys[i]);
  }
}

}  // namespace

EdgeTable::EdgeTable(std::span<const Face> faces, std::size_t vertex_count)
    : faces_(faces.data()), ends_(vertex_count), halves_(3 * faces.size() + ahead) {
  static_assert(ahead >= short_run);
  Index* ends = ends_.data();
  HalfEdge* halves = halves_.data();
  std::fill_n(ends, vertex_count, 0);
  for_each_half_edge(faces, ends, [&](Index low, HalfEdge) { ++ends[low]; });
  std::exclusive_scan(ends, ends + vertex_count, ends, Index{0});
  for_each_half_edge(faces, ends, [&](Index low, HalfEdge half) { halves[ends[low]++] = half; });
  std::fill_n(halves + (vertex_count == 0 ? 0 : ends[vertex_count - 1]), ahead,
              HalfEdge(0, 0, 0, false));
  for (std::size_t v = 0; v < vertex_count; ++v) {
    tick("finding edges", v, vertex_count);
    const Index first = v == 0 ? 0 : ends[v - 1];
    if (ends[v] - first <= short_run) {
      sort_short_run(halves + first, ends[v] - first);
    } else {
      std::sort(halves + first, halves + ends[v]);
    }
  }
}

bool EdgeTable::is_closed() const {
  bool is_balanced = true;
  for_each([&](const Edge& edge) { is_balanced &= edge.balance() == 0; });
  return is_balanced;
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
