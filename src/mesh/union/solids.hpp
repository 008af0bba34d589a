#pragma once

#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// The shells of a mesh that are closed, or nearly so. Other faces are loose patches, such as
/// baffles, which have no inside.
struct Solids {
  /// no_index for a face of a loose patch.
  std::vector<Index> of_face;
  /// For each solid, whether it has a non-manifold edge. It may then be many solids that touch or
  /// overlap.
  std::vector<bool> is_compound;
  /// For each solid, whether it is wound inward.
  std::vector<bool> is_cavity{};
  /// False if no solid can bury a face, as none is compound and no two have boxes that meet.
  bool may_overlap = false;
};

/// Boxes meet if they come within `tolerance`.
Solids find_solids(const Mesh& mesh, double tolerance);

/// Whether the mesh is closed, or nearly so, and wound inward on the whole. No repaired mesh is.
bool is_inside_out(const Mesh& mesh);

}  // namespace headrace::mesh
