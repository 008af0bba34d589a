#pragma once

#include <string>
#include <vector>

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// Triangles on their way to becoming a Mesh.
struct Draft {
  MeshArrays arrays{};
  /// How messages name where the triangles came from.
  std::string source{};
  /// No two vertices are equal.
  bool welded = false;
  std::vector<std::string> warnings{};
};

}  // namespace headrace::mesh
