#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// The faces that one polygon was cut into.
struct PolygonFaces {
  std::uint32_t first;
  std::uint32_t count;
};

struct Topology {
  /// Watertight: every edge is run as often one way as the other.
  bool closed = false;
  /// Of a closed mesh: all faces are connected across edges, and no edge is non-manifold.
  bool is_one_manifold = false;
};

/// Triangles on their way to becoming a Mesh.
struct Draft {
  MeshArrays arrays{};
  std::vector<PolygonFaces> polygons{};
  /// How messages name where the triangles came from.
  std::string source{};
  /// No two vertices are equal.
  bool welded = false;
  std::vector<std::string> warnings{};
  /// Warns of a cut-off file. Sound files show the same sign, so only an open mesh gets this.
  std::string warning_if_open{};
  std::vector<Repair> repairs{};
  Topology topology{};
};

/// Mends a checked mesh whose equal vertices are joined, and adds a warning that says what was
/// done. A sound mesh is left as it is, bit for bit. Throws InvalidInput if no face has any area.
void repair(Draft& draft);

/// Checks, welds and perhaps repairs the draft, which fills in its `repairs` and `topology`.
Draft prepared(Draft draft, const MeshOptions& options);

}  // namespace headrace::mesh
