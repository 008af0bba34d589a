#include "backend/cpu/leaf.hpp"

#include <algorithm>
#include <cmath>

#include "accel/mesh_query.hpp"
#include "kernel/field_rules.hpp"
#include "simd/rows.hpp"

namespace headrace::cpu {
namespace {

using kernel::Detail;
using Kind = kernel::Leaf::Kind;
using simd::Transform;
constexpr int scale_operand = math::Similarity<double>::operand_count - 1;

void multiply(double* column, std::size_t count, simd::Operands factors, int which) {
  if (factors.stride == 0 && factors(which, 0) == 1) return;
  for (std::size_t i = 0; i < count; ++i) column[i] *= factors(which, i);
}

/// The hit in the leaf's own frame, with the leaf's own numbers for parts.
void evaluate_unplaced(const kernel::Leaf& leaf, const Rows& rows, Subset subset, Columns3 points,
                       const kernel::Query& query, const HitColumns& out) {
  if (leaf.kind == Kind::primitive) {
    Scratch scratch;
    return simd::kernels().primitive_field(
        leaf.form, simd::evaluate(leaf.operands, rows, subset, scratch), subset.count, points, out);
  }
  const int sign = kernel::assumed_sign(query, leaf.kind == Kind::mesh);
  std::fill_n(out.value, simd::padded(subset.count), sign);
  if (sign == 0) classify(*leaf.mesh, subset.count, points, out.value);
  if (query.detail == Detail::sign) return;
  find_closest(*leaf.mesh,
               {query.precision, leaf.keeps_baffles(), !query.is_unsigned, leaf.moved_by},
               subset.count, points, out);
}

void evaluate_placed(const kernel::Leaf& leaf, const Rows& rows, Subset subset,
                     const kernel::Query& query, const HitColumns& out) {
  Scratch scratch;
  const std::size_t count = subset.count;
  const simd::Operands placement = simd::evaluate(leaf.placement, rows, subset, scratch);
  evaluate_unplaced(leaf, rows, subset, local_points(rows, subset, placement, scratch), query, out);
  for (std::size_t i = 0; i < count && query.detail == Detail::closest; ++i) {
    out.part[i] = leaf.parts[static_cast<int>(out.part[i])];
    out.face[i] = leaf.reported_face(out.face[i]);
    simd::set_row(out.normal, i, simd::row_of(out.normal, i) * (1.0 * leaf.normal_sign));
  }
  if (placement.count == 0 || query.detail == Detail::sign) return;

  multiply(out.value, count, placement, scale_operand);
  const auto move = [&](Transform what, Columns3 columns) {
    if (columns.x != nullptr) simd::kernels().transform(what, placement, count, columns, columns);
  };
  move(Transform::turn, out.gradient);
  move(Transform::turn, out.normal);
  move(Transform::apply, out.closest);
}

}  // namespace

void evaluate_leaf(const kernel::Program& program, std::uint32_t index, const Rows& rows,
                   Subset subset, const kernel::Query& query, const HitColumns& out) {
  const kernel::Leaf& leaf = program.leaves[index];
  if (out.leaf != nullptr) std::fill_n(out.leaf, subset.count, index);
  Scratch scratch;
  const simd::Operands present = simd::evaluate(leaf.gate, rows, subset, scratch);
  if (leaf.has_distance(query)) {
    evaluate_placed(leaf, rows, subset, query, out);
    for (std::size_t i = 0; present.count > 0 && i < subset.count; ++i) {
      if (present(0, i) == 0) out.value[i] = -HUGE_VAL;
    }
    return;
  }
  for (std::size_t i = 0; i < subset.count; ++i) {
    out.value[i] = leaf.kind == Kind::gate && present(0, i) != 0 ? HUGE_VAL : -HUGE_VAL;
  }
  for (int axis = 0; axis < 3 && out.gradient.x != nullptr; ++axis) {
    std::fill_n(out.gradient[axis], subset.count, 0.0);
  }
}

Subset may_be_on_leaf(const kernel::Program& program, std::uint32_t index, const Rows& rows,
                      Subset subset, Scratch& scratch) {
  const kernel::Leaf& leaf = program.leaves[index];
  if (leaf.gate.size > 0) {
    const simd::Operands present = simd::evaluate(leaf.gate, rows, subset, scratch);
    subset = subset.where(scratch, [&](auto i, auto) { return present(0, i) != 0; });
  }
  if (!leaf.is_open()) return subset;
  const simd::Operands placement = simd::evaluate(leaf.placement, rows, subset, scratch);
  double* const depth = scratch.column(subset.count);
  evaluate_unplaced(leaf.extent_of_patches(), rows, subset,
                    local_points(rows, subset, placement, scratch), {}, {depth});
  return subset.where(scratch,
                      [&](auto i, auto) { return depth[i] * leaf.scale >= -program.tolerance; });
}

void place_on_leaf(const kernel::Program& program, std::uint32_t index, const Rows& rows,
                   Subset subset, Columns3 points, Columns3 normals, double* density) {
  const kernel::Leaf& leaf = program.leaves[index];
  Scratch scratch;
  if (leaf.placement.size > 0) {
    const simd::Operands placement = simd::evaluate(leaf.placement, rows, subset, scratch);
    simd::kernels().transform(Transform::apply, placement, subset.count, points, points);
    simd::kernels().transform(Transform::turn, placement, subset.count, normals, normals);
    for (int power = 1; power < program.dims && density != nullptr; ++power) {
      multiply(density, subset.count, placement, scale_operand);
    }
  }
  if (leaf.gate.size == 0 || density == nullptr) return;
  multiply(density, subset.count, simd::evaluate(leaf.gate, rows, subset, scratch), 0);
}

void label_patch(const kernel::Program& program, const kernel::Patch& patch, std::size_t count,
                 const double* u, double* parts, double* faces) {
  for (std::size_t i = 0; i < count; ++i) {
    patch.label(program.leaves[patch.leaf], u[i], parts[i], faces[i]);
  }
}

void map_patch(const kernel::Program& program, const kernel::Patch& patch, const Rows& rows,
               Subset subset, Columns3 uniform, Columns3 points, const HitColumns& hit,
               double* density) {
  const std::size_t count = subset.count;
  if (patch.triangles != nullptr) {
    simd::kernels().sample_surface(*patch.triangles, count, uniform, points, hit.normal);
    if (density != nullptr) std::fill_n(density, count, patch.triangles->area);
  } else {
    Scratch scratch;
    constexpr std::size_t own = kernel::Patch::own_input_count;
    double* around[4]{};
    const auto input = [&](std::size_t i) {
      if (i < 2) return uniform[static_cast<int>(i)];
      if (i >= own) return subset.gather(rows.parameters[i - own], scratch);
      const int axis = i < 4 ? 0 : 1;
      double** const pair = around + 2 * axis;
      if (pair[0] == nullptr) {
        pair[0] = scratch.column(count);
        pair[1] = scratch.column(count);
        simd::kernels().unit_circle(count, uniform[axis], pair[0], pair[1]);
      }
      return around[i - 2];
    };
    double* const outputs[] = {points.x,
                               points.y,
                               points.z,
                               hit.normal.x,
                               hit.normal.y,
                               hit.normal.z,
                               density != nullptr ? density : scratch.column(count)};
    simd::run_tape(patch.map, count,
                   simd::inputs_for(patch.map, own + rows.parameters.size(), scratch, input),
                   outputs);
  }
  place_on_leaf(program, patch.leaf, rows, subset, points, hit.normal, density);
  if (hit.leaf != nullptr) std::fill_n(hit.leaf, count, patch.leaf);
  if (hit.part != nullptr) label_patch(program, patch, count, uniform.x, hit.part, hit.face);
}

}  // namespace headrace::cpu
