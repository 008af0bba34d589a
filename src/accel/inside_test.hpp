#pragma once

#include <memory>
#include <optional>

#include "accel/hole_cells.hpp"
#include "accel/region.hpp"
#include "accel/wide_bvh.hpp"
#include "accel/winding_grid.hpp"

namespace headrace::accel {

/// A point is inside a mesh if the generalised winding number of its enclosure is above a half
/// (Jacobson et al. 2013). So overlapping shells give their union, and holes are bridged.
class InsideTest {
 public:
  /// `bvh` is of the enclosure's solid faces. Both must outlive this.
  InsideTest(const Kernels& kernels, const mesh::Enclosure& enclosure,
             const kernel::WideBvhView& bvh);

  /// Writes 1 for each point inside, and -1 for each outside.
  void classify(std::size_t count, Columns3 points, double* signs) const;
  /// The cells in which a point may be inside.
  Region region() const;

  /// The caps over an open mesh's holes.
  const Triangles& caps() const { return holes_->triangles; }
  /// With these BVHs of the mesh's faces and of its caps.
  kernel::InsideView view(const kernel::WideBvhView& faces, const kernel::WideBvhView& caps) const;

 private:
  struct Holes {
    Holes(const mesh::Enclosure& enclosure, const Kernels& kernels);

    HoleCaps caps;
    Triangles triangles;
    WideBvh bvh;
  };

  /// Null for a watertight mesh.
  std::unique_ptr<const Holes> holes_;
  /// Of the mesh with its holes capped.
  WindingGrid whole_;
  /// Empty if the flat caps close the mesh.
  std::optional<HoleCells> near_holes_;
};

}  // namespace headrace::accel
