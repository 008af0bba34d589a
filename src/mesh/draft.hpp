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
  /// Every edge is run as often one way as the other.
  bool closed = false;
  /// If so, all faces are connected across edges, none of which has more than two.
  bool is_one_sheet = false;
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
  /// A sign of a cut-off file that sound files show too, so it counts only if the mesh is open.
  std::string warning_if_open{};
  std::vector<Repair> repairs{};
  Topology topology{};
};

/// Checks, welds and perhaps repairs the draft, which fills in its `repairs` and `topology`.
Draft prepared(Draft draft, const MeshOptions& options);

}  // namespace headrace::mesh
