#pragma once

#include "accel/mesh_index.hpp"

// Signs and distances of a mesh's boundary, which is its faces less what is buried.
//
// Finding what is buried costs more than thousands of queries do, and most meshes bury nothing. So
// a query goes to the uncut faces first, and checks that there is air just in front of the closest
// point. Only a row that fails has the mesh trimmed. Each row follows that rule whether or not the
// mesh has been trimmed yet, so its bits do not depend on earlier calls.

namespace headrace::accel {

/// Writes 1 for each point inside, and -1 for each outside.
void classify(const MeshIndex& index, std::size_t count, Columns3 points, double* signs);

struct ClosestQuery {
  kernel::Precision precision;
  bool with_baffles;
  /// False if the signs that come in `out.value` are only assumed.
  bool has_true_signs;
  /// As kernel::Leaf::moved_by.
  double moved_by = 0;
};

/// As Kernels::mesh_distance. Throws InvalidInput if the mesh has no area.
void find_closest(const MeshIndex& index, const ClosestQuery& query, std::size_t count,
                  Columns3 points, const simd::HitColumns& out);

}  // namespace headrace::accel
