#pragma once

#include <span>
#include <vector>

#include "sample/patches.hpp"

namespace headrace::sample {

/// Cuts primitives' patches into tiles, and classifies ahead of time the tiles that no other leaf's
/// boundary comes near. The hidden ones are left out. If the shape varies or has many leaves, each
/// patch is one tile, whose points are all to be tested.
std::vector<kernel::Tile> preclassified_tiles(const shape::CompiledShape& shape,
                                              std::span<const kernel::Patch> patches,
                                              const kernel::Classifier& classifier);

}  // namespace headrace::sample
