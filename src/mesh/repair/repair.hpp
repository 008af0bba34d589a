#pragma once

#include <vector>

#include "mesh/draft.hpp"
#include "mesh/edges.hpp"

namespace headrace::mesh {

struct RepairReport {
  std::vector<Repair> repairs{};
  Topology topology{};
};

/// Mends a checked mesh whose equal vertices are joined, and adds a warning that says what was
/// done. A sound mesh is left as it is, bit for bit. Throws InvalidInput if no face has any area.
RepairReport repair(Draft& draft);

}  // namespace headrace::mesh
