#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "accel/mesh_index.hpp"
#include "backend/cpu/candidates.hpp"
#include "base/parallel.hpp"
#include "math/frame.hpp"
#include "sample/tiles.hpp"

namespace headrace::sample {
namespace {

using kernel::Tile;
using kernel::Verdict;
using simd::Subset;

bool is_convex(const kernel::Leaf& leaf) {
  using kernel::Form;
  return leaf.kind == kernel::Leaf::Kind::primitive && !leaf.is_open() &&
         (leaf.form == Form::box || leaf.form == Form::cone || leaf.form == Form::circle ||
          leaf.form == Form::ellipse);
}

/// Of some flat cells whose centres are on a convex leaf's boundary, those that lie wholly in one
/// of its faces. Its distance is concave, so the corners of a square around the cell tell.
Subset flush_with(const shape::CompiledShape& shape, std::uint32_t leaf, const cpu::Block& centres,
                  Subset cells, const double* radii, simd::Scratch& scratch) {
  const double tolerance = shape.tolerance();
  auto* const solid_sides = scratch.column<int>(centres.count);
  std::fill_n(solid_sides, centres.count, 0b101);
  const simd::Rows corners{centres.count, scratch.triple(centres.count), centres.parameters};
  double* const depths = scratch.column(centres.count);
  for (int corner = 0; corner < 4; ++corner) {
    for (int level = 0; level < 3 && cells.count > 0; ++level) {
      cells.each([&](auto, auto row) {
        const math::Vec3d normal = simd::row_of(centres.hit.normal, row);
        const math::Vec3d across = perpendicular(normal) * radii[row];
        simd::set_row(corners.points, row,
                      simd::row_of(centres.points, row) + across * (corner < 2 ? -1.0 : 1.0) +
                          cross(normal, across) * (corner % 2 == 0 ? -1.0 : 1.0) +
                          normal * ((level - 1) * tolerance));
      });
      cpu::evaluate_leaf(shape.program(), leaf, corners, cells, {}, {depths});
      cells = cells.where(scratch, [&](auto i, auto row) {
        if (level == 1) return std::abs(depths[i]) <= tolerance / 16;
        if (depths[i] < tolerance / 2) solid_sides[row] &= ~(1 << level);
        return solid_sides[row] != 0;
      });
    }
  }
  return cells;
}

/// The cells in which no other leaf changes sides, given balls around them. An open mesh may do so
/// anywhere in its box. `is_flat` says which cells are flat, unless it is null.
Subset clear_of_others(const shape::CompiledShape& shape, std::uint32_t own,
                       const cpu::Block& centres, double* radii, const bool* is_flat,
                       simd::Scratch& scratch) {
  Subset clear = Subset::all(centres.count);
  double* const distances = scratch.column(centres.count);
  for (std::uint32_t leaf = 0; leaf < shape.program().leaves.size; ++leaf) {
    if (leaf == own || shape.program().leaves[leaf].is_mask) continue;
    const Subset near =
        clear.where(scratch, [&, box = shape.leaf_bounds()[leaf].solid](auto, auto row) {
          return box.squared_distance(simd::row_of(centres.points, row)) <= radii[row] * radii[row];
        });
    if (near.count == 0) continue;
    std::fill_n(distances, near.count, 0.0);
    if (shape.csg().instances[leaf].leaf->traits().is_lipschitz) {
      cpu::evaluate_leaf(shape.program(), leaf, centres, near, {}, {distances});
    }
    Subset flush;
    if (is_flat != nullptr && is_convex(shape.program().leaves[leaf])) {
      const Subset on_leaf = near.where(scratch, [&](auto i, auto row) {
        return is_flat[row] && std::abs(distances[i]) <= shape.tolerance() / 16;
      });
      if (on_leaf.count > 0) flush = flush_with(shape, leaf, centres, on_leaf, radii, scratch);
    }
    near.each(
        [&](auto i, auto row) { radii[row] *= std::abs(distances[i]) > radii[row] ? 1 : -1; });
    flush.each([&](auto, auto row) { radii[row] = std::abs(radii[row]); });
    clear = clear.where(scratch, [&](auto, auto row) { return radii[row] > 0; });
  }
  return clear;
}

/// Sets the verdicts of `count` runs of a mesh's triangles, each `step` long in u, from `first` on.
/// All of a mesh's faces count, whether or not they bound a solid, so none needs an inside test.
void classify_runs(const shape::CompiledShape& shape, const kernel::Patch& patch, double step,
                   std::size_t first, std::size_t count, Verdict* verdicts) {
  simd::Scratch scratch;
  const auto middle_of = [&](std::size_t i) {
    return math::Vec3d{(first + i + 0.5) * step, 0.5, 0.5};
  };
  const cpu::Block centres = points_on(shape, patch, count, middle_of, scratch);
  double* const radii = scratch.column(count);
  for (std::size_t i = 0; i < count; ++i) {
    const math::Aabb box = bounds_of(shape, patch, {0, (first + i) * step, 0, step}).points;
    simd::set_row(centres.points, i, box.centre());
    radii[i] = box.diagonal() / 2 + 4 * shape.tolerance();
  }
  const Subset clear = clear_of_others(shape, patch.leaf, centres, radii, nullptr, scratch);
  const Verdict* const known =
      cpu::verdicts_as_solid(shape.program(), patch.leaf, centres, clear, scratch);
  std::fill_n(verdicts, count, Verdict::test_each);
  clear.each([&](auto i, auto row) { verdicts[row] = known[i]; });
}

/// Adds a mesh's patch in the longest runs that have one verdict.
void add_runs(const shape::CompiledShape& shape, std::uint32_t index, const kernel::Patch& patch,
              std::vector<Tile>& tiles) {
  std::vector<Verdict> verdicts(
      std::min<std::size_t>(std::bit_ceil(patch.triangles->entries.size / 8), 8192));
  const double step = 1.0 / static_cast<double>(verdicts.size());
  parallel_ranges("planning", verdicts.size(), simd::block_size, [&](auto begin, auto end) {
    classify_runs(shape, patch, step, begin, end - begin, &verdicts[begin]);
  });
  for (std::size_t first = 0, end = 0; first < verdicts.size(); first = end) {
    while (end < verdicts.size() && verdicts[end] == verdicts[first]) ++end;
    if (verdicts[first] == Verdict::drop) continue;
    tiles.push_back({index, first * step, 0, (end - first) * step, 1, verdicts[first]});
  }
}

/// Such a mesh has no inside, and its faces are no sheets.
bool is_inside_out(const kernel::Leaf& leaf) {
  return leaf.mesh->is_closed() && leaf.mesh->enclosure().is_inside_out();
}

/// Sets the verdicts of at most a block of a primitive's tiles.
void classify_cells(const shape::CompiledShape& shape, const kernel::Patch& patch,
                    const kernel::Classifier& classifier, std::span<Tile> cells) {
  const std::size_t count = cells.size();
  const auto points_in_cells = [&](double du, double dv, simd::Scratch& scratch) {
    const auto place_of = [&](std::size_t i) {
      return math::Vec3d{cells[i].u + du * cells[i].du, cells[i].v + dv * cells[i].dv, 0};
    };
    return points_on(shape, patch, count, place_of, scratch);
  };
  simd::Scratch scratch;
  const cpu::Block centres = points_in_cells(0.5, 0.5, scratch);
  double* const radii = scratch.column(count);
  std::fill_n(radii, count, 0.0);
  auto* const is_flat = scratch.column<bool>(count);
  std::fill_n(is_flat, count, true);
  for (int corner = 0; corner < 4; ++corner) {
    simd::Scratch own;
    const cpu::Block corners = points_in_cells(corner & 1, corner >> 1, own);
    for (std::size_t i = 0; i < count; ++i) {
      const auto apart = simd::row_of(corners.points, i) - simd::row_of(centres.points, i);
      // Over an eighth of a turn or less, a cell bulges past its corners by far less than this.
      radii[i] = std::max(radii[i], 1.1 * length(apart) + 4 * shape.tolerance());
      is_flat[i] &=
          max_norm(simd::row_of(corners.hit.normal, i) - simd::row_of(centres.hit.normal, i)) == 0;
    }
  }

  const Subset clear = clear_of_others(shape, patch.leaf, centres, radii, is_flat, scratch);
  auto* const verdicts = scratch.column<Verdict>(count);
  cpu::classify(shape.program(), classifier, centres, clear, verdicts);
  clear.each([&](auto, auto row) { cells[row].verdict = verdicts[row]; });
}

/// The tiles, with each that has no verdict cut in four, and without those that are hidden.
std::vector<Tile> quartered(std::span<const Tile> tiles) {
  std::vector<Tile> finer;
  for (const Tile& tile : tiles) {
    if (tile.verdict == Verdict::test_each) {
      const double half = tile.du / 2;
      for (const double u : {tile.u, tile.u + half}) {
        for (const double v : {tile.v, tile.v + half})
          finer.push_back({tile.patch, u, v, half, half});
      }
    } else if (tile.verdict != Verdict::drop) {
      finer.push_back(tile);
    }
  }
  return finer;
}

/// Adds a primitive's patch as a quadtree, which is fine along seams, after about `most_cells`
/// tests.
void add_squares(const shape::CompiledShape& shape, std::uint32_t index, const kernel::Patch& patch,
                 const kernel::Classifier& classifier, double most_cells,
                 std::vector<Tile>& tiles) {
  std::vector<Tile> own = quartered(quartered(std::array{Tile{index}}));
  std::vector<Tile> open;
  const auto is_open = [](const Tile& tile) { return tile.verdict == Verdict::test_each; };
  for (double tested = 0; tested < most_cells && (open.empty() || open[0].du > 0x1p-10);) {
    own = quartered(own);
    open.clear();
    std::ranges::copy_if(own, std::back_inserter(open), is_open);
    if (open.empty()) break;
    parallel_ranges("planning", open.size(), simd::block_size, [&](auto begin, auto end) {
      classify_cells(shape, patch, classifier, std::span(open).subspan(begin, end - begin));
    });
    auto next = open.begin();
    for (Tile& tile : own) {
      if (is_open(tile)) tile = *next++;
    }
    tested += 4.0 * static_cast<double>(std::ranges::count_if(open, is_open));
  }
  std::ranges::copy_if(own, std::back_inserter(tiles),
                       [](const Tile& tile) { return tile.verdict != Verdict::drop; });
}

}  // namespace

std::vector<Tile> preclassified_tiles(const shape::CompiledShape& shape,
                                      std::span<const kernel::Patch> patches,
                                      const kernel::Classifier& classifier) {
  constexpr double cells_in_all = 1 << 17;
  constexpr std::size_t most_leaves = 64;
  const kernel::Program& program = shape.program();
  const bool is_worthwhile = !program.is_lone_leaf() && program.dims == 3 && !program.is_sheets &&
                             shape.is_fixed() && program.leaves.size <= most_leaves;
  double total = 0;
  for (const kernel::Patch& patch : patches) total += patch.peak_density;

  std::vector<Tile> tiles;
  for (std::uint32_t i = 0; i < patches.size(); ++i) {
    const double cells = cells_in_all * patches[i].peak_density / total;
    const bool is_mesh = patches[i].triangles != nullptr;
    if (!is_worthwhile || (is_mesh ? is_inside_out(program.leaves[patches[i].leaf]) : cells < 32)) {
      tiles.push_back({i});
    } else if (is_mesh) {
      add_runs(shape, i, patches[i], tiles);
    } else {
      add_squares(shape, i, patches[i], classifier, cells, tiles);
    }
  }
  return tiles;
}

}  // namespace headrace::sample
