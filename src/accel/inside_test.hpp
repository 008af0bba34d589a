#pragma once

#include <memory>
#include <optional>

#include "accel/hole_cells.hpp"
#include "accel/region.hpp"
#include "accel/wide_bvh.hpp"
#include "accel/winding_numbers.hpp"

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
  /// Cells outside which no point is inside.
  Region region() const;
  /// The signed volume of the capped faces, checked at some thousand points of `region`. For an
  /// open mesh they correct it, to about 0.1%. Absent if they cannot, or if a closed mesh needs it.
  std::optional<double> quick_volume(const Region& region) const;

  /// All that a GPU reads. The view points into the other members, and into the test.
  struct Flat {
    kernel::InsideView view{};
    std::unique_ptr<WindingGrid> grid{};
    std::optional<HoleCells> near_holes{};
    std::optional<WideBvh> caps{};
  };
  /// `faces` is the mesh's BVH, in that width.
  Flat flat(const kernel::WideBvhView& faces, std::size_t width) const;

  std::size_t bytes() const;

 private:
  ClosedSurface closed_surface(const Kernels& kernels, const kernel::WideBvhView& bvh) const;
  /// Gives the winding numbers of the capped mesh too.
  void classify_block(std::size_t count, Columns3 points, double* signs, int* numbers) const;
  void classify_near_holes(std::size_t count, Columns3 points, const int* numbers,
                           double* signs) const;
  std::size_t effort_for_fine_cells() const;

  const mesh::Enclosure& enclosure_;
  /// Of the caps on the flat openings, if there are any.
  std::optional<WideBvh> flat_caps_;
  /// Empty if those close the mesh.
  std::optional<HoleCaps> caps_;
  /// Of the mesh with all its caps.
  WindingNumbers whole_;
  Lazy<HoleCells> coarse_holes_;
  AmortizedCache<HoleCells> fine_holes_;
};

}  // namespace headrace::accel
