#pragma once

#include <optional>
#include <vector>

#include "mesh/repair/shells.hpp"

namespace headrace::mesh {

/// For each shell, the shell directly around it, or no_index. A shell is around another only if
/// it comes earlier in `largest_first`. Absent if the shells are too tangled to tell in good time.
std::optional<std::vector<Index>> find_containers(const MeshArrays& mesh, const Shells& shells,
                                                  const std::vector<Index>& largest_first);

}  // namespace headrace::mesh
