#pragma once

#include <cstdint>
#include <vector>

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// Faces run from vertex `from` to vertex `to` this many times more than they run back.
struct OpenEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t count = 0;

  friend bool operator==(const OpenEdge&, const OpenEdge&) = default;
};

/// The edges of the boundary loops around holes, in a fixed order; none if the mesh is closed.
std::vector<OpenEdge> open_edges(const Mesh& mesh);

}  // namespace headrace::mesh
