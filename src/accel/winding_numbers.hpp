#pragma once

#include "accel/cell_slabs.hpp"
#include "accel/winding_grid.hpp"
#include "base/amortized_cache.hpp"
#include "base/lazy.hpp"

namespace headrace::accel {

/// How many times a closed surface winds round a point.
///
/// At first each point counts the crossings of one ray. Once that has cost as much as a WindingGrid
/// does, most points take their cell's number. Later CellSlabs answer for most of the rest. Every
/// way gives the same numbers.
class WindingNumbers {
 public:
  explicit WindingNumbers(ClosedSurface surface) : surface_(std::move(surface)) {}

  /// For at most one block.
  void find(std::size_t count, Columns3 points, int* numbers) const;

  const ClosedSurface& surface() const { return surface_; }
  /// A grid that is quick to build, and just fine enough to propose interior points from.
  const WindingGrid& coarse_grid() const;
  /// Cells so small that few points lie in those that the surface crosses.
  CellGrid fine_cells() const;
  std::size_t bytes() const;

 private:
  /// Returns how many points needed a ray.
  std::size_t count_by_rays(std::size_t count, Columns3 points, int* numbers) const;

  ClosedSurface surface_;
  Lazy<WindingGrid> coarse_;
  AmortizedCache<WindingGrid> fine_;
  AmortizedCache<CellSlabs> slabs_;
};

}  // namespace headrace::accel
