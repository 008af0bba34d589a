#include "sample/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/cpu/csg.hpp"
#include "base/parallel.hpp"
#include "sample/patches.hpp"

namespace headrace::sample {
namespace {

using kernel::Patch;
using kernel::Tile;
using math::Aabb;
using shape::CompiledShape;

TileBounds bounds_of_block(const cpu::Block& block) {
  TileBounds found;
  for (std::size_t i = 0; i < block.count; ++i) {
    found.points.add(simd::row_of(block.points, i));
    found.normals.add(simd::row_of(block.hit.normal, i));
  }
  return found;
}

TileBounds bound_formulas(const CompiledShape& shape, const Patch& patch, const Tile& tile) {
  simd::Scratch scratch;
  const auto on_grid = [&](std::size_t i) {
    const std::size_t row = i / 3;
    return math::Vec3d{tile.u + tile.du * (i % 3) / 2, tile.v + tile.dv * row / 2, 0};
  };
  const cpu::Block grid = points_on(shape, patch, 9, on_grid, scratch);
  const auto apart = [&](int i, int j) {
    return length(simd::row_of(grid.points, i) - simd::row_of(grid.points, j));
  };
  const auto [points, normals, u, v] = bounds_of_block(grid);
  // Over a quarter turn or less, a curve strays from three of its points by far less than this.
  return {points.grown(points.sides() * 0.25), normals.grown(normals.sides() * 0.25),
          apart(3, 4) + apart(4, 5), apart(1, 4) + apart(4, 7)};
}

TileBounds bound_triangles(const CompiledShape& shape, const Patch& patch, const Tile& tile) {
  const kernel::AreaTableView& table = *patch.triangles;
  const auto entry_at = [&](double words) {
    const auto word = static_cast<std::uint32_t>(std::clamp(words, 0.0, 0x1p32 - 1));
    return table.pick(word, table.guess(word));
  };
  TileBounds own;
  const std::uint32_t last = entry_at((tile.u + tile.du) * 0x1p32 + 1);
  for (std::uint32_t i = entry_at(tile.u * 0x1p32 - 1); i <= last; ++i) {
    const auto triangle = math::Triangle::of(table.vertices, table.entries[i].corners);
    own.points = own.points | triangle.bounds();
    own.normals.add(triangle.unit_normal());
  }

  constexpr std::size_t count = 8;
  simd::Scratch scratch;
  const cpu::Block corners{shape.space().scenarios(0, count, scratch),
                           {.normal = scratch.triple(count)}};
  for (std::size_t i = 0; i < count; ++i) {
    simd::set_row(corners.points, i, own.points.corner(i));
    simd::set_row(corners.hit.normal, i, own.normals.corner(i));
  }
  cpu::place_on_leaf(shape.program(), patch.leaf, corners, simd::Subset::all(count), corners.points,
                     corners.hit.normal, nullptr);
  TileBounds placed = bounds_of_block(corners);
  placed.along_u = tile.du > 0x1p-30 ? 1 : 0;
  return placed;
}

}  // namespace

TileBounds bounds_of(const CompiledShape& shape, const Patch& patch, const Tile& tile) {
  const shape::LeafBounds& leaf = shape.leaf_bounds()[patch.leaf];
  const Aabb anywhere = leaf.boundary.grown(leaf.margin);
  if (shape.program().leaves[patch.leaf].varies()) return {anywhere, Aabb::everything(), 0, 0};
  if (patch.triangles != nullptr) return bound_triangles(shape, patch, tile);
  if (shape.dims() > 1 && tile.du > 0.25) return {anywhere, Aabb::everything(), 1, 0};
  if (shape.dims() == 3 && tile.dv > 0.25) return {anywhere, Aabb::everything(), 0, 1};
  return bound_formulas(shape, patch, tile);
}

bool may_be_kept(const CompiledShape& shape, const TileBounds& tile, const Criteria& criteria) {
  const Aabb flipped{-tile.normals.high, -tile.normals.low};
  if (!criteria.may_hold(tile.points, tile.normals, {}) &&
      !criteria.may_hold(tile.points, flipped, {})) {
    return false;
  }
  const kernel::Program& program = shape.program();
  if (program.is_lone_leaf() || program.is_sheets || !shape.is_lipschitz()) return true;

  // The value's magnitude is never more than the distance to the boundary.
  simd::Scratch scratch;
  const simd::Rows rows = shape.space().scenarios(0, 1, scratch);
  simd::set_row(rows.points, 0, tile.points.centre());
  double* const value = scratch.column(1);
  const double reach = tile.points.diagonal() / 2 + 2 * shape.tolerance();
  if (program.is_cut()) {
    cpu::evaluate(program.rooted_at(program.cut.mask), rows, {}, {value});
    if (*value < -reach) return false;
  }
  cpu::evaluate(program, rows, {}, {value});
  return std::abs(*value) <= reach;
}

std::vector<Tile> halves_of(const CompiledShape& shape, std::span<const Patch> patches, Tile tile) {
  const TileBounds bounds = bounds_of(shape, patches[tile.patch], tile);
  if (bounds.along_u == 0 && bounds.along_v == 0) return {tile};
  const bool across_u = bounds.along_u >= bounds.along_v;
  (across_u ? tile.du : tile.dv) /= 2;
  Tile second = tile;
  (across_u ? second.u : second.v) += across_u ? tile.du : tile.dv;
  return {tile, second};
}

bool refine(std::vector<Tile>& tiles, const CompiledShape& shape, std::span<const Patch> patches,
            const Criteria& criteria) {
  const auto weight = [&](const Tile& tile) { return weight_of(tile, patches); };
  const auto bounds = [&](const Tile& tile) { return bounds_of(shape, patches[tile.patch], tile); };
  double total = 0;
  for (const Tile& tile : tiles) total += weight(tile);
  const double heavy = total / static_cast<double>(tiles.size()) / 2;

  std::vector<std::vector<Tile>> cut(tiles.size());
  parallel_ranges("planning", tiles.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      cut[i] = {tiles[i]};
      if (weight(tiles[i]) < heavy) continue;
      cut[i] = halves_of(shape, patches, tiles[i]);
      std::erase_if(cut[i],
                    [&](const Tile& half) { return !may_be_kept(shape, bounds(half), criteria); });
    }
  });

  bool changed = false;
  std::vector<Tile> refined;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    changed = changed || cut[i].size() != 1 || weight(cut[i][0]) != weight(tiles[i]);
    refined.insert(refined.end(), cut[i].begin(), cut[i].end());
  }
  tiles = std::move(refined);
  return changed;
}

}  // namespace headrace::sample
