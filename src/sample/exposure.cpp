#include "sample/exposure.hpp"

#include <cmath>
#include <utility>

#include "shape/field.hpp"

namespace headrace::sample {

Exposure::Exposure(const shape::Body& body)
    : body_(body), is_trivial_(body.lone_leaf() != nullptr) {
  if (is_trivial_) return;
  body.prepare();
  std::vector<shape::BoxHierarchy::Item> items;
  for (std::uint32_t i = 0; i + 1 < body.leaves().size(); ++i) {
    const shape::Leaf& leaf = body.leaves()[i];
    if (leaf.outline().is_empty() || leaf.is_open_patch()) continue;
    items.push_back({leaf.outline().grown(leaf.margin(body.tolerance())), i});
  }
  outlines_ = shape::BoxHierarchy(std::move(items));
}

void Exposure::apply(Block& block, cpu::Scratch& scratch) const {
  if (is_trivial_) return;
  if (!body_.is_sheets()) keep_exposed(block, scratch);
  keep_owned(block, scratch);
}

shape::Rows Exposure::probes(const Block& block, double side, cpu::Scratch& scratch) const {
  shape::Rows rows = block.rows();
  rows.points = scratch.triple(block.count);
  rows.behind_leaf = side < 0 ? block.leaves : nullptr;
  const double step = side * body_.tolerance();
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < block.count; ++i) {
      rows.points[axis][i] = block.points[axis][i] + step * block.normals[axis][i];
    }
  }
  return rows;
}

void Exposure::keep_exposed(Block& block, cpu::Scratch& scratch) const {
  double* const behind = scratch.column(block.count);
  double* const ahead = scratch.column(block.count);
  evaluate_field(body_, probes(block, -1, scratch), {.sign_only = true}, {behind});
  evaluate_field(body_, probes(block, 1, scratch), {.sign_only = true}, {ahead});
  for (double* normal : {block.normals.x, block.normals.y, block.normals.z}) {
    // Subtracting from 0 leaves no negative zeros.
    for (std::size_t i = 0; i < block.count; ++i)
      normal[i] = ahead[i] > 0 ? 0 - normal[i] : normal[i];
  }
  block.keep_if(scratch, [&](std::size_t row) { return (behind[row] > 0) != (ahead[row] > 0); });
}

void Exposure::keep_owned(Block& block, cpu::Scratch& scratch) const {
  const shape::Rows rows = block.rows();
  const shape::Rows sides[] = {probes(block, -1, scratch), probes(block, 1, scratch)};
  auto* const owned = scratch.column<bool>(block.count);
  std::fill_n(owned, block.count, true);

  const auto is_within = [&](const shape::Box& box, std::size_t row) {
    return box.squared_distance(cpu::row_of(rows.points, row)) <= 0;
  };
  outlines_.search(
      rows.points, Subset::all(rows.count), false, is_within, [&](auto id, Subset near) {
        cpu::Scratch own;
        const shape::Leaf& earlier = body_.leaves()[id];
        near = near.where(own, [&](auto, auto row) { return id < block.leaves[row]; });
        if (near.count == 0) return;
        near = earlier.may_be_on_boundary(rows, near, body_.tolerance(), own);
        double* const signs[] = {own.column(near.count), own.column(near.count)};
        for (int i = 0; i < 2; ++i) earlier.field(sides[i], near, {.sign_only = true}, {signs[i]});
        near.each([&](auto i, auto row) { owned[row] &= (signs[0][i] > 0) == (signs[1][i] > 0); });
      });
  block.keep_if(scratch, [&](std::size_t row) { return owned[row]; });
}

}  // namespace headrace::sample
