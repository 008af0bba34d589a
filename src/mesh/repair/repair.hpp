#pragma once

#include "mesh/draft.hpp"

namespace headrace::mesh {

/// Mends a checked mesh whose equal vertices are joined, and adds a warning that says what was
/// done. A sound mesh is left as it is, bit for bit. Throws InvalidInput if no face has any area.
void repair(Draft& draft);

}  // namespace headrace::mesh
