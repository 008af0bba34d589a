#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.hpp"
#include "base/parity_forest.hpp"
#include "mesh/draft.hpp"
#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// One face's use of an edge, directed by the face's winding.
class HalfEdge {
 public:
  HalfEdge() = default;
  HalfEdge(Index high, Index face, Index corner, bool ascends)
      : bits_(std::uint64_t{high} << 32 | face << 3 | corner << 1 | Index{ascends}) {}

  /// The edge's vertex of higher number.
  Index high() const { return static_cast<Index>(bits_ >> 32); }
  Index face() const { return static_cast<Index>(bits_) >> 3; }
  /// The half-edge runs from this corner of the face to the next.
  Index corner() const { return bits_ >> 1 & 3; }
  /// The vertex of the face that is not on the edge.
  Index opposite(const MeshArrays& mesh) const { return mesh.faces[face()][(corner() + 2) % 3]; }
  /// Whether the half-edge runs toward `high()`.
  bool ascends() const { return (bits_ & 1) != 0; }

  friend bool operator<(HalfEdge a, HalfEdge b) { return a.bits_ < b.bits_; }

 private:
  static_assert(limits::triangles <= no_index >> 3);
  std::uint64_t bits_;
};

struct Edge {
  Index low;
  /// The half-edges, in face order.
  std::span<const HalfEdge> halves;

  Index high() const { return halves.front().high(); }
  /// How many more half-edges ascend than descend. It is 0 at every edge of a watertight mesh.
  int balance() const {
    int sum = 0;
    for (const HalfEdge half : halves) sum += half.ascends() ? 1 : -1;
    return sum;
  }
  /// Puts all the faces at the edge into one set.
  void join_faces(ParityForest& sets) const {
    for (const HalfEdge half : halves) sets.join(half.face(), halves[0].face());
  }
};

/// The incident faces of each edge. A half-edge from a vertex to itself is left out.
class EdgeTable {
 public:
  EdgeTable(std::span<const Face> faces, std::size_t vertex_count);

  /// Calls `visit(Edge)` for each edge, ordered by its two vertices.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const HalfEdge* first = halves_.data();
    for (Index low = 0; low < ends_.size(); ++low) {
      tick("checking edges", low, ends_.size());
      const HalfEdge* end = halves_.data() + ends_[low];
      while (first != end) {
        __builtin_prefetch(faces_ + first[ahead - 2].face());
        __builtin_prefetch(faces_ + first[ahead - 1].face());
        const HalfEdge* last = first + 1;
        while (last != end && last->high() == first->high()) ++last;
        visit(Edge{low, {first, last}});
        first = last;
      }
    }
  }

  /// As Topology::closed.
  bool is_closed() const;

 private:
  /// Visitors tend to read the faces, which are fetched this many half-edges early.
  static constexpr std::size_t ahead = 24;

  const Face* faces_;
  /// Half-edges are sorted by their lower vertex. This gives where each vertex's run ends.
  Buffer<Index> ends_;
  Buffer<HalfEdge> halves_;
};

Topology topology_of(const MeshArrays& mesh);

/// Faces run from vertex `from` to vertex `to` this many times more than they run back.
struct OpenEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t count = 0;
};

/// What is left of the edges once those that run against each other have cancelled, in a fixed
/// order.
std::vector<OpenEdge> net_edges(std::vector<OpenEdge> edges);

}  // namespace headrace::mesh
