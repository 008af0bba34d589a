#pragma once

#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "mesh/draft.hpp"
#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// One face's use of an edge.
class Side {
 public:
  Side() = default;
  Side(Index high, Index face, Index corner, bool rises)
      : bits_(std::uint64_t{high} << 32 | face << 3 | corner << 1 | Index{rises}) {}

  /// The edge's vertex of higher number.
  Index high() const { return static_cast<Index>(bits_ >> 32); }
  Index face() const { return static_cast<Index>(bits_) >> 3; }
  /// The side runs from this corner of the face to the next.
  Index corner() const { return bits_ >> 1 & 3; }
  /// Whether it runs toward `high()`.
  bool rises() const { return (bits_ & 1) != 0; }

  friend bool operator<(Side a, Side b) { return a.bits_ < b.bits_; }

 private:
  static_assert(limits::triangles <= no_index >> 3);
  std::uint64_t bits_;
};

struct Edge {
  Index low;
  /// In face order.
  std::span<const Side> sides;

  Index high() const { return sides.front().high(); }
  /// How many more sides rise than fall.
  int balance() const {
    int sum = 0;
    for (const Side side : sides) sum += side.rises() ? 1 : -1;
    return sum;
  }
};

/// The faces at each edge. A side from a vertex to itself is no edge.
class EdgeTable {
 public:
  EdgeTable(std::span<const Face> faces, std::size_t vertex_count);

  /// Calls `visit(Edge)` for each edge, ordered by its two vertices.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const Side* first = sides_.data();
    for (Index low = 0; low < ends_.size(); ++low) {
      tick("checking edges", low, ends_.size());
      const Side* end = sides_.data() + ends_[low];
      while (first != end) {
        const Side* last = first + 1;
        while (last != end && last->high() == first->high()) ++last;
        visit(Edge{low, {first, last}});
        first = last;
      }
    }
  }

 private:
  /// Sides are sorted by their lower vertex. This gives where each vertex's sides end.
  Buffer<Index> ends_;
  Buffer<Side> sides_;
};

Topology topology_of(const MeshArrays& mesh);

}  // namespace headrace::mesh
