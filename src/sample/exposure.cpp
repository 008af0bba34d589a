#include "sample/exposure.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "shape/field.hpp"
#include "shape/gpu_body.hpp"

namespace headrace::sample {

Exposure::Exposure(const shape::Body& body)
    : body_(body), is_trivial_(body.lone_leaf() != nullptr) {
  if (is_trivial_) return;
  body.prepare();
  std::vector<shape::BoxHierarchy::Item> items;
  for (std::uint32_t i = 0; i < body.leaves().size(); ++i) {
    const shape::Leaf& leaf = body.leaves()[i];
    if (leaf.outline().is_empty()) continue;
    // Among solids an open patch may itself be dropped, so it can own nothing.
    if (leaf.is_open_patch() &&
        (!body.is_sheets() || leaf.spec().mesh->solid->mesh().info().area == 0)) {
      continue;
    }
    items.push_back({leaf.outline().grown(leaf.margin(body.tolerance())), i});
  }
  outlines_ = shape::BoxHierarchy(std::move(items));

  is_decisive_.resize(body.leaves().size());
  if (body.assembly().root.is_leaf) return;
  for (const shape::Term& term : *body.terms(body.assembly().root).all) {
    if (!term.is_leaf || term.negated) continue;
    // One that varies may have no thickness in some rows.
    const shape::Leaf& leaf = body.leaves()[term.index];
    is_decisive_[term.index] = leaf.spec().primitive != nullptr && !leaf.varies();
  }
}

bool Exposure::buries(const Face& face) const {
  const auto is_fixed_box = [&](std::uint32_t id) {
    return is_decisive_[id] && body_.leaves()[id].spec().primitive->form == kernel::Form::box;
  };
  if (is_trivial_ || body_.is_sheets() || !is_fixed_box(face.leaf)) return false;

  // A box is convex, so it holds the face if it holds its corners.
  const Subset corners = Subset::all(4);
  cpu::Scratch scratch;
  const shape::Rows rows = body_.space().scenarios(0, corners.count, scratch);
  const Columns3 uniform = scratch.triple(corners.count);
  const Columns3 normals = scratch.triple(corners.count);
  double* const values = scratch.column(corners.count);
  corners.each([&](auto, auto i) { cpu::set_row(uniform, i, {1.0 * (i & 1), 1.0 * (i >> 1), 0}); });
  face.map(rows, corners, uniform, rows.points, normals, values);
  shape::Box ahead;
  corners.each([&](auto, auto i) {
    const auto point = cpu::row_of(rows.points, i) + cpu::row_of(normals, i) * body_.tolerance();
    cpu::set_row(rows.points, i, point);
    ahead = ahead | shape::Box{point, point};
  });

  bool is_buried = false;
  const auto may_hold = [&](const shape::Box& box, auto) { return !is_buried && box.holds(ahead); };
  outlines_.search(rows.points, Subset::all(1), false, may_hold, [&](auto id, Subset) {
    if (!is_fixed_box(id)) return;
    body_.leaves()[id].field(rows, corners, {}, {values});
    is_buried = *std::min_element(values, values + corners.count) >= -body_.tolerance() / 4;
  });
  return is_buried;
}

Block Exposure::survivors(const Block& block, Subset subset, cpu::Scratch& scratch) const {
  // With its rows listed, even the whole block is copied.
  auto* const rows = scratch.column<std::uint32_t>(subset.count);
  subset.each([&](auto i, auto row) { rows[i] = row; });
  Block some = block;
  some.keep({subset.count, rows}, scratch);
  some.origins = rows;
  if (some.count == 0 || is_trivial_) return some;
  if (!body_.is_sheets()) keep_exposed(some, scratch);
  keep_owned(some, scratch);
  return some;
}

shape::Rows Exposure::probes(const Block& block, double side, cpu::Scratch& scratch) const {
  shape::Rows rows = block.rows();
  rows.points = scratch.triple(block.count);
  rows.behind_leaf = side < 0 ? block.leaves : nullptr;
  const double step = side * body_.tolerance();
  for (int axis = 0; axis < 3; ++axis) {
    std::transform(block.points[axis], block.points[axis] + block.count, block.normals[axis],
                   rows.points[axis],
                   [step](double at, double normal) { return at + step * normal; });
  }
  return rows;
}

void Exposure::keep_exposed(Block& block, cpu::Scratch& scratch) const {
  double* const behind = scratch.column(block.count);
  double* const ahead = scratch.column(block.count);
  std::fill_n(behind, block.count, body_.assembly().root.negated ? -1 : 1);
  const Subset unsure = Subset::all(block.count).where(scratch, [&](auto, auto row) {
    return !is_decisive_[block.leaves[row]];
  });
  if (unsure.count > 0) {
    Block some = block;
    some.keep(unsure, scratch);
    evaluate_field(body_, probes(some, -1, scratch), {.sign_only = true}, {ahead});
    unsure.each([&](auto i, auto row) { behind[row] = ahead[i]; });
  }
  evaluate_field(body_, probes(block, 1, scratch), {.sign_only = true}, {ahead});
  const Subset exposed = Subset::all(block.count).where(scratch, [&](auto, auto row) {
    return (behind[row] > 0) != (ahead[row] > 0);
  });
  block.keep(exposed, scratch);
  exposed.each([&, normals = block.normals](auto i, auto row) {
    const double sign = 1 - 2 * static_cast<int>(ahead[row] > 0);
    // Adding 0 leaves no negative zeros.
    cpu::set_row(normals, i, cpu::row_of(normals, i) * sign + math::Vec3d{});
  });
}

void Exposure::keep_owned(Block& block, cpu::Scratch& scratch) const {
  const shape::Rows rows = block.rows();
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
        if (earlier.is_open_patch()) return near.each([&](auto, auto row) { owned[row] = false; });
        double* const signs[] = {own.column(near.count), own.column(near.count)};
        if (earlier.spec().primitive != nullptr) {
          earlier.field(rows, near, {}, {signs[0]});
          near = near.where(own, [&, reach = kernel::coincidence_reach(body_.tolerance())](
                                     auto i, auto) { return std::abs(signs[0][i]) <= reach; });
          if (near.count == 0) return;
        }
        Block some = block;
        some.keep(near, own);
        for (int i = 0; i < 2; ++i) {
          earlier.field(probes(some, 2 * i - 1, own), Subset::all(near.count), {.sign_only = true},
                        {signs[i]});
        }
        near.each([&](auto i, auto row) { owned[row] &= (signs[0][i] > 0) == (signs[1][i] > 0); });
      });
  block.keep_if(scratch, [&](std::size_t row) { return owned[row]; });
}

cuda::ExposureView Exposure::view(cuda::Image& image) const {
  if (is_trivial_) return {};
  return {image(std::vector<std::uint8_t>(is_decisive_.begin(), is_decisive_.end())),
          shape::view_of(outlines_, image)};
}

}  // namespace headrace::sample
