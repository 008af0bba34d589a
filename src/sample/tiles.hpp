#pragma once

#include <span>
#include <vector>

#include "sample/criteria.hpp"

namespace headrace::sample {

/// An upper bound on the tile's area.
inline double weight_of(const kernel::Tile& tile, std::span<const kernel::Patch> patches) {
  return patches[tile.patch].peak_density * tile.du * tile.dv;
}

/// Halves the heavier tiles, and drops the halves that cannot hold a point of the shape's boundary
/// that meets the criteria. Returns false if no tile could be cut.
bool refine(std::vector<kernel::Tile>& tiles, const shape::CompiledShape& shape,
            std::span<const kernel::Patch> patches, const Criteria& criteria);

}  // namespace headrace::sample
