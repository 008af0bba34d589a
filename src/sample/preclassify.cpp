#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/cpu/candidates.hpp"
#include "base/parallel.hpp"
#include "sample/tiles.hpp"

namespace headrace::sample {
namespace {

using kernel::Tile;
using kernel::Verdict;
using simd::Subset;

/// Sets the verdicts of `count` cells, from `first` on, of a grid of `side` by `side` on the patch.
void classify_cells(const shape::CompiledShape& shape, const kernel::Patch& patch,
                    const kernel::Classifier& classifier, int side, std::size_t first,
                    std::size_t count, Verdict* verdicts) {
  const int bits = std::countr_zero(static_cast<unsigned>(side));
  const auto points_in_cells = [&](double du, double dv, simd::Scratch& scratch) {
    const auto place_of = [&](std::size_t i) {
      const auto cell = static_cast<int>(first + i);
      return math::Vec3d{((cell >> bits) + du) / side, ((cell & (side - 1)) + dv) / side, 0};
    };
    return points_on(shape, patch, count, place_of, scratch);
  };
  simd::Scratch scratch;
  const cpu::Block centres = points_in_cells(0.5, 0.5, scratch);
  double* const radii = scratch.column(count);
  std::fill_n(radii, count, 0.0);
  for (int corner = 0; corner < 4; ++corner) {
    simd::Scratch own;
    const cpu::Block corners = points_in_cells(corner & 1, corner >> 1, own);
    for (std::size_t i = 0; i < count; ++i) {
      const auto apart = simd::row_of(corners.points, i) - simd::row_of(centres.points, i);
      // Over an eighth of a turn or less, a cell bulges past its corners by far less than this.
      radii[i] = std::max(radii[i], 1.1 * length(apart) + 4 * shape.tolerance());
    }
  }

  Subset clear = Subset::all(count);
  double* const distances = scratch.column(count);
  for (std::uint32_t leaf = 0; leaf < shape.program().leaves.size; ++leaf) {
    if (leaf == patch.leaf) continue;
    const Subset near =
        clear.where(scratch, [&, box = shape.leaf_bounds()[leaf].solid](auto, auto row) {
          return box.squared_distance(simd::row_of(centres.points, row)) <= radii[row] * radii[row];
        });
    if (near.count == 0) continue;
    cpu::evaluate_leaf(shape.program(), leaf, centres, near, {}, {distances});
    near.each(
        [&](auto i, auto row) { radii[row] *= std::abs(distances[i]) > radii[row] ? 1 : -1; });
    clear = clear.where(scratch, [&](auto, auto row) { return radii[row] > 0; });
  }
  std::fill_n(verdicts, count, Verdict::test_each);
  cpu::classify(shape.program(), classifier, centres, clear, verdicts);
}

/// Adds the square of `size` cells at (u, v), in the largest squares that have one verdict.
void add_squares(std::uint32_t patch, const std::vector<Verdict>& verdicts, int side, int u, int v,
                 int size, std::vector<Tile>& tiles) {
  const Verdict first = verdicts[u * side + v];
  bool is_uniform = true;
  for (int row = u; row < u + size && is_uniform; ++row) {
    is_uniform =
        std::count(&verdicts[row * side + v], &verdicts[row * side + v] + size, first) == size;
  }
  if (is_uniform) {
    const double cell = 1.0 / side;
    if (first != Verdict::drop) {
      tiles.push_back({patch, u * cell, v * cell, size * cell, size * cell, first});
    }
    return;
  }
  const int half = size / 2;
  for (int quarter = 0; quarter < 4; ++quarter) {
    add_squares(patch, verdicts, side, u + quarter / 2 * half, v + quarter % 2 * half, half, tiles);
  }
}

}  // namespace

std::vector<Tile> preclassified_tiles(const shape::CompiledShape& shape,
                                      std::span<const kernel::Patch> patches,
                                      const kernel::Classifier& classifier) {
  constexpr double cells_in_all = 1 << 16;
  constexpr std::size_t most_leaves = 64;
  const kernel::Program& program = shape.program();
  const bool is_worthwhile = !program.is_lone_leaf() && program.dims == 3 && !program.is_sheets &&
                             shape.is_lipschitz() && program.leaves.size <= most_leaves;
  double total = 0;
  for (const kernel::Patch& patch : patches) total += patch.peak_density;

  std::vector<Tile> tiles;
  for (std::uint32_t i = 0; i < patches.size(); ++i) {
    const double cells = cells_in_all * patches[i].peak_density / total;
    const auto side = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::sqrt(2 * cells))));
    if (!is_worthwhile || patches[i].triangles != nullptr || side < 8) {
      tiles.push_back({i});
      continue;
    }
    std::vector<Verdict> verdicts(side * side);
    parallel_ranges("planning", verdicts.size(), simd::block_size, [&](auto begin, auto end) {
      classify_cells(shape, patches[i], classifier, side, begin, end - begin, &verdicts[begin]);
    });
    add_squares(i, verdicts, side, 0, 0, side, tiles);
  }
  return tiles;
}

}  // namespace headrace::sample
