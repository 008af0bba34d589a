#pragma once

#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

struct Crease {
  Vec3d from, to;
  /// The mean of its faces' normals, of unit length.
  Vec3d normal;
  /// Its own length, and that of all the creases before it.
  double total_length;
};

/// The stretches of edges where the surface bends by more than `angle`, however its faces are
/// wound. An edge of one face alone is no crease. Faces need not share their vertices: edges that
/// run within `tolerance` of each other count as one, as at a T-junction.
std::vector<Crease> find_creases(MeshView mesh, double angle, double tolerance);

}  // namespace headrace::mesh
