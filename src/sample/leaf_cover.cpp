#include "sample/leaf_cover.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "shape/gpu_body.hpp"

namespace headrace::sample {
namespace {

using shape::Box;
using shape::Vector;

constexpr int volume_operand = cuda::CoverView::volume_operand;

/// The low and the high corner, before the leaf is moved.
std::pair<Vector, Vector> own_corners(const shape::LeafSpec& spec) {
  if (spec.mesh != nullptr) {
    const Box box = Box::of(spec.mesh->solid->mesh().info().bounds);
    return {math::to_vec3<Expr>(box.low), math::to_vec3<Expr>(box.high)};
  }
  std::pair<Vector, Vector> corners;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Expr> lows, highs;
    for (const shape::Lump& lump : spec.primitive->hull) {
      const Expr reach = Vector{lump.along_x, lump.along_y, 0}[axis] + lump.ball;
      lows.push_back(lump.centre[axis] - reach);
      highs.push_back(lump.centre[axis] + reach);
    }
    corners.first[axis] = Expr::call("min", std::move(lows));
    corners.second[axis] = Expr::call("max", std::move(highs));
  }
  return corners;
}

shape::Formulas box_of(const shape::LeafSpec& spec, const shape::Body& body) {
  const shape::Placement placement = spec.placement.value_or(shape::unmoved());
  const auto [low, high] = own_corners(spec);
  const Vector corner = placement.apply(low);
  std::vector<Expr> operands{corner.x, corner.y, corner.z};
  Expr volume = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Expr side = (high[axis] - low[axis]) * placement.scale;
    const Vector edge = placement.axes[axis] * side;
    operands.insert(operands.end(), {edge.x, edge.y, edge.z});
    if (axis < body.dims()) volume = volume * side;
  }
  operands.push_back(spec.gate ? Expr::call("where", {*spec.gate, volume, 0}) : volume);
  return {operands, body.space()};
}

/// Leaves that hold a set. The volume of their boxes is infinite if there are none that do.
struct Holders {
  std::vector<std::uint32_t> leaves;
  double volume = 0;
};

/// A union needs all its terms, and an intersection only its smallest.
Holders holders_of(const shape::Term& term, bool negated, const shape::Body& body,
                   const std::vector<double>& volumes) {
  negated = negated != term.negated;
  if (term.is_leaf) return {{term.index}, negated ? HUGE_VAL : volumes[term.index]};
  Holders result{.leaves = {}, .volume = negated ? HUGE_VAL : 0};
  for (const shape::Term& inner : *body.terms(term).all) {
    Holders own = holders_of(inner, negated, body, volumes);
    if (!negated) {
      result.leaves.insert(result.leaves.end(), own.leaves.begin(), own.leaves.end());
      result.volume += own.volume;
    } else if (own.volume < result.volume) {
      result = std::move(own);
    }
  }
  return result;
}

}  // namespace

std::optional<LeafCover> LeafCover::of(const shape::Body& body) {
  std::vector<shape::Formulas> boxes(body.leaves().size());
  std::vector<double> volumes(boxes.size(), HUGE_VAL);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const shape::Leaf& leaf = body.leaves()[i];
    if (!std::isfinite(leaf.extent().diagonal())) continue;
    boxes[i] = box_of(leaf.spec(), body);
    volumes[i] = leaf.is_open_patch() ? 0 : boxes[i].ranges(body.space())[volume_operand].high;
  }
  const Holders holders = holders_of(body.assembly().root, false, body, volumes);
  if (!std::isfinite(holders.volume)) return std::nullopt;

  std::vector<Source> sources;
  std::vector<double> ends;
  for (const std::uint32_t leaf : holders.leaves) {
    if (volumes[leaf] == 0) continue;
    sources.push_back({leaf, std::move(boxes[leaf])});
    ends.push_back(volumes[leaf] + (ends.empty() ? 0 : ends.back()));
  }
  return LeafCover(body, std::move(sources), std::move(ends));
}

LeafCover::LeafCover(const shape::Body& body, std::vector<Source> sources, std::vector<double> ends)
    : body_(&body), sources_(std::move(sources)), ends_(std::move(ends)) {
  std::vector<shape::BoxHierarchy::Item> items;
  for (std::uint32_t i = 0; i < sources_.size(); ++i) {
    const shape::Leaf& leaf = body.leaves()[sources_[i].leaf];
    items.push_back({leaf.extent().grown(leaf.margin(body.tolerance())), i});
  }
  extents_ = shape::BoxHierarchy(std::move(items));
}

void LeafCover::place(Block& block, const double* choice, const Box& limits,
                      cpu::Scratch& scratch) const {
  const shape::Rows rows = block.rows();
  auto* const chosen = scratch.column<std::uint32_t>(rows.count);
  for (std::size_t i = 0; i < rows.count; ++i) {
    chosen[i] = kernel::count_up_to(ends_.data(), ends_.size() - 1, choice[i] * measure());
  }
  auto* const order = scratch.column<std::uint32_t>(rows.count);
  std::iota(order, order + rows.count, 0);
  std::sort(order, order + rows.count, [&](auto a, auto b) { return chosen[a] < chosen[b]; });

  auto* const is_kept = scratch.column<bool>(rows.count);
  for (std::size_t first = 0, end = 0; first < rows.count; first = end) {
    const std::uint32_t source = chosen[order[first]];
    while (end < rows.count && chosen[order[end]] == source) ++end;
    const Subset subset{end - first, order + first};
    cpu::Scratch own;
    const cpu::Operand* box = sources_[source].box.evaluate(rows, subset, own);
    const double start = source == 0 ? 0 : ends_[source - 1];
    subset.each([&](auto i, auto row) {
      const math::Vec3d share = cpu::row_of(rows.points, row);
      for (int axis = 0; axis < body_->dims(); ++axis) {
        rows.points[axis][row] =
            kernel::place_in_turned_box([&](int k) { return box[k][i]; }, axis, share);
      }
      // What is left of the choice thins out rows whose box is smaller than the greatest.
      is_kept[row] = choice[row] * measure() - start < box[volume_operand][i] &&
                     limits.squared_distance(cpu::row_of(rows.points, row)) <= 0;
    });
    double* const signs = own.column(subset.count);
    body_->leaves()[sources_[source].leaf].field(rows, subset, {.sign_only = true}, {signs});
    subset.each([&](auto i, auto row) { is_kept[row] &= signs[i] > 0; });
  }

  // Where leaves overlap, the earliest owns the place, or it would be sampled twice as densely.
  const auto is_within = [&](const Box& box, std::size_t row) {
    return is_kept[row] && box.squared_distance(cpu::row_of(rows.points, row)) <= 0;
  };
  extents_.search(
      rows.points, Subset::all(rows.count), false, is_within, [&](auto id, Subset near) {
        cpu::Scratch own;
        near = near.where(own, [&](auto, auto row) { return id < chosen[row]; });
        if (near.count == 0) return;
        double* const signs = own.column(near.count);
        body_->leaves()[sources_[id].leaf].field(rows, near, {.sign_only = true}, {signs});
        near.each([&](auto i, auto row) { is_kept[row] &= signs[i] <= 0; });
      });
  block.keep_if(scratch, [&](std::size_t row) { return is_kept[row]; });
}

cuda::CoverView LeafCover::view(cuda::Image& image, const Box& limits) const {
  std::vector<cuda::CoverView::Source> sources;
  sources.reserve(sources_.size());
  for (const Source& source : sources_) sources.push_back({source.leaf, source.box.view(image)});
  return {image(sources),
          image(ends_),
          static_cast<std::uint32_t>(ends_.size()),
          shape::view_of(extents_, image),
          limits.low,
          limits.high};
}

}  // namespace headrace::sample
