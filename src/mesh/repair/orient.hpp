#pragma once

#include <cstddef>
#include <vector>

#include "mesh/repair/survey.hpp"

namespace headrace::mesh {

struct Orientation {
  std::size_t flipped_faces = 0;
  /// False if there was no telling which shells are cavities. All then follow the largest.
  bool certain = true;
};

/// Winds every shell outward, and every cavity inward. A cavity is a shell that lies within a
/// solid, is mostly wound against it, and is not made of `two_sided` vertices.
Orientation orient(MeshArrays& mesh, Survey& survey, const std::vector<bool>& two_sided);

}  // namespace headrace::mesh
