#pragma once

#include <string>
#include <vector>

#include "backend/cpu/leaf.hpp"
#include "shape/compiled_shape.hpp"

namespace headrace::sample {

/// The patches that have any area and belong to `parts`, or to any part if there are none.
/// Throws InvalidInput for an unknown part.
std::vector<kernel::Patch> patches_of(const shape::CompiledShape& shape,
                                      const std::vector<std::string>& parts,
                                      shape::Storage& storage);

/// Only for a leaf that does not vary.
double area_of(const shape::CompiledShape& shape, const kernel::Patch& patch);

/// The patch's points for the uniform numbers `place_of(i)`, with their normals and leaves, in the
/// shape's first scenarios.
template <class PlaceOf>
cpu::Block points_on(const shape::CompiledShape& shape, const kernel::Patch& patch,
                     std::size_t count, const PlaceOf& place_of, simd::Scratch& scratch) {
  const cpu::Block block{shape.space().scenarios(0, count, scratch),
                         {.normal = scratch.triple(count), .leaf = scratch.column(count)}};
  const simd::Columns3 uniform = scratch.triple(count);
  for (std::size_t i = 0; i < count; ++i) simd::set_row(uniform, i, place_of(i));
  cpu::map_patch(shape.program(), patch, block, simd::Subset::all(count), uniform, block.points,
                 block.hit, nullptr);
  return block;
}

}  // namespace headrace::sample
