#pragma once

#include "cpu/simd/tree_access.hpp"

namespace headrace::cpu::HEADRACE_SIMD {

inline void make_leaves(const kernel::TreeView& tree, std::size_t first, std::size_t end,
                        float* leaves) {
  using kernel::TreeView;
  for (; first < end; first += width) {
    const std::size_t used = at_most(width, end - first);
    StagedVec3<double> corners[3];
    for (std::size_t lane = 0; lane < width; ++lane) {
      const kernel::Corners& face = tree.faces[first + at_most(lane, used - 1)];
      for (int k = 0; k < 3; ++k) {
        corners[k].set(lane, (tree.vertices[face.vertex[k]] - tree.centre) * tree.scale);
      }
    }
    // Only in full precision does a sliver get axes that are at right angles.
    auto flat =
        kernel::flatten(corners[0].load(), corners[1].load(), corners[2].load(), Doubles(0x1p-40));
    Doubles& depth = flat.frame.offset.z;
    depth = select(Doubles::iota() < Doubles(used), depth, Doubles(TreeView::unused_offset));

    Doubles fields[TreeView::triangle_fields];
    __builtin_memcpy(fields, &flat, sizeof fields);
    for (int i = 0; i < TreeView::triangle_fields; ++i) {
      to_floats(fields[i]).store(leaves + first * TreeView::triangle_fields + i * width);
    }
  }
}

}  // namespace headrace::cpu::HEADRACE_SIMD
