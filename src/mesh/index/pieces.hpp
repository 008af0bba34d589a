#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// Sorts vertices into connected pieces.
class Pieces {
 public:
  explicit Pieces(std::size_t vertices) : parent_(vertices) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  /// The least vertex of its piece.
  std::uint32_t root(std::uint32_t vertex) {
    while (parent_[vertex] != vertex) vertex = parent_[vertex] = parent_[parent_[vertex]];
    return vertex;
  }
  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parent_[a < b ? b : a] = a < b ? a : b;
  }

  void join(const Face& face) {
    join(face[0], face[1]);
    join(face[0], face[2]);
  }

 private:
  std::vector<std::uint32_t> parent_;
};

/// False if the mesh is in one piece, or if no two of its pieces' boxes meet.
bool pieces_may_overlap(const Mesh& mesh);

}  // namespace headrace::mesh
