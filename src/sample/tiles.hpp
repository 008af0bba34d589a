#pragma once

#include <span>
#include <vector>

#include "sample/criteria.hpp"
#include "sample/patches.hpp"

namespace headrace::sample {

/// An upper bound on the tile's area, times its share of the designs.
inline double weight_of(const kernel::Tile& tile, std::span<const kernel::Patch> patches) {
  return patches[tile.patch].peak_density * patches[tile.patch].rows.share() * tile.du * tile.dv;
}

/// Boxes around a tile's points and normals, and its size along u and v.
struct TileBounds {
  math::Aabb points{};
  math::Aabb normals{};
  double along_u = 1, along_v = 0;
};

TileBounds bounds_of(const shape::CompiledShape& shape, const kernel::Patch& patch,
                     const kernel::Tile& tile);

/// False only if the tile has no point of the shape's boundary that meets the criteria.
bool may_be_kept(const shape::CompiledShape& shape, const TileBounds& tile,
                 const Criteria& criteria);

/// The tile's halves, or the tile alone if it cannot be cut.
std::vector<kernel::Tile> halves_of(const shape::CompiledShape& shape,
                                    std::span<const kernel::Patch> patches, kernel::Tile tile);

/// Halves the heavier tiles, and drops the halves that cannot hold a point of the shape's boundary
/// that meets the criteria. Returns false if no tile could be cut.
bool refine(std::vector<kernel::Tile>& tiles, const shape::CompiledShape& shape,
            std::span<const kernel::Patch> patches, const Criteria& criteria);

/// Cuts patches into tiles, and classifies ahead of time the tiles that no other leaf's
/// boundary comes near. The hidden ones are left out. If the shape varies or has many leaves, each
/// patch is one tile, whose points are all to be tested.
std::vector<kernel::Tile> preclassified_tiles(const shape::CompiledShape& shape,
                                              std::span<const kernel::Patch> patches,
                                              const kernel::Classifier& classifier);

}  // namespace headrace::sample
