#include "sample/cells.hpp"

#include <algorithm>
#include <cmath>

#include "backend/cpu/csg.hpp"
#include "backend/cpu/leaf.hpp"
#include "backend/cpu/true_distance.hpp"
#include "base/parallel.hpp"
#include "brep/boundary.hpp"

namespace headrace::sample {

namespace {

using math::Aabb;
using math::Vec3d;

/// The distance from each row to the nearest boundary of a leaf that has some of the target, for
/// any values of the parameters. No distance to the target is less.
void find_clearance(const shape::CompiledShape& shape, const kernel::Target& target,
                    const simd::Rows& rows, double* least) {
  std::fill_n(least, rows.count, HUGE_VAL);
  for (std::uint32_t leaf = 0; leaf < shape.program().leaves.size; ++leaf) {
    const kernel::Leaf& flat = shape.program().leaves[leaf];
    if (!flat.has_boundary() ||
        (target.boundary != nullptr && !target.boundary->selection().has_any_of(flat)))
      continue;
    simd::Scratch scratch;
    const shape::LeafBounds& bounds = shape.leaf_bounds()[leaf];
    const Aabb box = bounds.solid.grown(bounds.margin);
    const simd::Subset near = simd::Subset::all(rows.count).where(scratch, [&](auto, auto row) {
      return box.squared_distance(simd::row_of(rows.points, row)) < least[row] * least[row];
    });
    if (near.count == 0) continue;
    double* const own = scratch.column(near.count);
    if (flat.varies()) {
      near.each([&](auto i, auto row) {
        own[i] = std::sqrt(box.squared_distance(simd::row_of(rows.points, row)));
      });
    } else {
      cpu::evaluate_leaf(shape.program(), leaf, rows, near, {.is_unsigned = true}, {own});
    }
    near.each([&](auto i, auto row) { least[row] = std::min(least[row], std::abs(own[i])); });
  }
}

}  // namespace

CellProbes::CellProbes(const shape::CompiledShape& shape, std::size_t count,
                       FunctionRef<Aabb(std::size_t)> box_of, double sign, simd::Scratch& scratch)
    : shape_(shape),
      rows_(shape.space().scenarios(0, count, scratch)),
      sign_(sign),
      radii_(scratch.column(count)),
      bounds_(scratch.column(count)) {
  for (std::size_t i = 0; i < count; ++i) {
    const Aabb box = box_of(i);
    simd::set_row(rows_.points, i, box.centre());
    radii_[i] = box.diagonal() / 2 + shape.tolerance();
  }
  if (shape.is_lipschitz()) cpu::evaluate(shape.program(), rows_, {}, {bounds_});
}

const expr::Interval* CellProbes::distances(const kernel::RowFormula& formula,
                                            simd::Scratch& scratch) const {
  auto* const ranges = scratch.column<expr::Interval>(rows_.count);
  std::fill_n(ranges, rows_.count, expr::Interval{-HUGE_VAL, HUGE_VAL});
  if (!formula.reads_field) return ranges;
  double* const distances = scratch.column(rows_.count);
  // Across an opening the sign changes with no boundary there, so only magnitudes are continuous.
  if (shape_.is_lipschitz()) {
    cpu::find_hits(shape_.program(), formula.target, rows_, {}, {distances});
  } else {
    find_clearance(shape_, formula.target, rows_, distances);
  }
  const bool is_exact =
      shape_.is_lipschitz() || (shape_.is_fixed() && formula.target.boundary == nullptr);
  for (std::size_t i = 0; i < rows_.count; ++i) {
    const double least = std::abs(distances[i]) - radii_[i];
    const double most = is_exact ? std::abs(distances[i]) + radii_[i] : HUGE_VAL;
    ranges[i] = sign_ > 0 ? expr::Interval{least, most} : expr::Interval{-most, -least};
  }
  return ranges;
}

double Cells::measure(int dims) const {
  auto result = static_cast<double>(count());
  for (int axis = 0; axis < dims; ++axis) result *= size_[axis];
  return result;
}

/// The longest side, unless criteria have pressed many cells into a layer, which may be thinner
/// yet.
int Cells::axis_to_split(const Criteria& criteria) const {
  if (criteria.is_set() && count() >= 1024) {
    Aabb span;
    for (const Vec3d& corner : corners_) span.add(corner);
    for (int axis = 0; axis < 3; ++axis) {
      if (span.sides()[axis] < 1.5 * size_[axis]) return axis;
    }
  }
  return greatest_axis(size_);
}

bool Cells::refine(const shape::CompiledShape& shape, double sign, const Criteria& criteria) {
  if (!shape.is_lipschitz() && !criteria.is_set()) return false;
  const int axis = axis_to_split(criteria);
  size_[axis] /= 2;
  std::vector<Vec3d> halves;
  halves.reserve(2 * count());
  for (Vec3d corner : corners_) {
    halves.push_back(corner);
    corner[axis] += size_[axis];
    halves.push_back(corner);
  }

  const auto box_of = [&](std::size_t i) { return Aabb{halves[i], halves[i] + size_}; };
  std::vector<char> is_kept(halves.size());
  parallel_ranges(
      "planning", is_kept.size(), simd::block_size, [&](std::size_t begin, std::size_t end) {
        simd::Scratch scratch;
        const CellProbes probes(
            shape, end - begin, [&](std::size_t i) { return box_of(begin + i); }, sign, scratch);
        const expr::Interval* const sdf = probes.distances(criteria.flat(), scratch);
        for (std::size_t i = 0; i < end - begin; ++i) {
          is_kept[begin + i] =
              static_cast<char>(probes.may_have_sign(i) &&
                                criteria.may_hold(box_of(begin + i), Aabb::everything(), sdf[i]));
        }
      });
  corners_.clear();
  for (std::size_t i = 0; i < is_kept.size(); ++i) {
    if (is_kept[i] != 0) corners_.push_back(halves[i]);
  }
  return true;
}

}  // namespace headrace::sample
