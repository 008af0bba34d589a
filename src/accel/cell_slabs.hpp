#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "accel/sparse_cells.hpp"
#include "accel/winding_grid.hpp"

namespace headrace::accel {

/// For each cell of a WindingGrid that the surface crosses, two parallel planes with the surface
/// between them. The cell's part on either side of that slab is clear, and so has one winding
/// number.
class CellSlabs {
 public:
  /// An upper bound on what it takes, also while it is built.
  static std::size_t bytes_for(const WindingGrid& grid) {
    return grid.grid().size() / 4 + grid.crossed_count() * (sizeof(Slab) + sizeof(math::Vec3f)) +
           64;
  }

  explicit CellSlabs(const WindingGrid& grid);

  /// For `count` rows in crossed cells, writes the winding numbers that it knows. Leaves the other
  /// rows at the start of `rows`, and returns how many they are.
  std::size_t look_up(Columns3 points, const std::uint32_t* cells, std::uint32_t* rows,
                      std::size_t count, int* numbers) const;

 private:
  /// Heights are along `normal`, which is about 127 long, from the cell's centre, in cells.
  struct Slab {
    std::array<std::int8_t, 3> normal{};
    std::int8_t bottom = 127;
    std::int8_t top = -127;
    std::array<std::int8_t, 2> below_and_above{};
  };

  template <class Visit>
  void for_crossings(const Visit& visit);
  void choose_normals();
  void fit_planes();
  void number_sides();
  double height_of(const math::Vec3d& point, const Slab& slab) const;

  const WindingGrid& grid_;
  SparseCells crossed_;
  std::vector<Slab> slabs_;
};

}  // namespace headrace::accel
