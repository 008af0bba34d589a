#pragma once

#include <cstddef>
#include <vector>

#include "base/memory.hpp"
#include "base/mirror.hpp"
#include "headrace/mesh.hpp"
#include "kernel/mesh_views.hpp"

namespace headrace::mesh {

/// How a back end wants its trees.
struct TreeFormat {
  std::size_t width;
  /// As cpu::Kernels::make_leaves.
  void (*make_leaves)(const kernel::TreeView& tree, std::size_t first, std::size_t end,
                      float* leaves);
};

/// Owns the arrays of a kernel::TreeView. The tree depends on the triangles and the format alone.
class BoxTree {
 public:
  /// `vertices` must outlive the tree, and `bounds` must hold them and have some extent.
  BoxTree(std::span<const Point> vertices, std::span<const Face> faces, const Bounds& bounds,
          const TreeFormat& format);

  const kernel::TreeView& view() const { return view_; }
  /// `vertices` have been mirrored already.
  kernel::TreeView view(Mirror& mirror, const math::Vec3d* vertices) const;

 private:
  Buffer<float> nodes_;
  std::vector<std::uint32_t> first_child_;
  Buffer<float> leaves_;
  Buffer<kernel::Corners> faces_;
  kernel::TreeView view_{};
};

}  // namespace headrace::mesh
