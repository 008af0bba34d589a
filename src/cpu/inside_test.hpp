#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cpu/region.hpp"
#include "cpu/winding_grid.hpp"
#include "mesh/index/box_tree.hpp"
#include "mesh/index/hole_cells.hpp"

namespace headrace::cpu {

/// A point is inside a mesh if its generalised winding number is above a half. So overlapping
/// shells give their union, and holes are bridged.
class InsideTest {
 public:
  /// `mesh` and `tree` must outlive this.
  InsideTest(const Kernels& kernels, const Mesh& mesh, const kernel::TreeView& tree);

  /// Writes 1 for each point inside, and -1 for each outside.
  void classify(std::size_t count, Columns3 points, double* signs) const;
  /// The cells in which a point may be inside.
  Region region() const;
  bool has_overlap() const { return whole_.has_overlap(); }

  /// `faces` is a mirrored tree of the mesh, in that format.
  kernel::InsideView view(Mirror& mirror, const Mesh& mesh, const kernel::TreeView& faces,
                          const mesh::TreeFormat& format) const;

 private:
  struct Holes {
    Holes(const Mesh& mesh, const Kernels& kernels);

    mesh::HoleCaps caps;
    mesh::BoxTree tree;
  };

  std::vector<WindingGrid::Surface> surfaces(const Mesh& mesh, const kernel::TreeView& tree) const;

  /// Null for a closed mesh.
  std::unique_ptr<const Holes> holes_;
  /// Of the mesh with its holes capped.
  WindingGrid whole_;
  /// Empty for a closed mesh.
  std::optional<mesh::HoleCells> near_holes_;
};

}  // namespace headrace::cpu
