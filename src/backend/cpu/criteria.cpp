#include <algorithm>

#include "backend/cpu/candidates.hpp"
#include "kernel/field_rules.hpp"
#include "simd/rows.hpp"

namespace headrace::cpu {

void apply_criteria(const kernel::Program& program, const kernel::Criteria& criteria, Block& block,
                    const HitColumns& field, Scratch& scratch) {
  if (criteria.condition.size == 0) return;
  const std::size_t dims = program.dims;
  const Columns3 normals = block.hit.normal;
  const auto test_at = [&](Columns3 points) {
    auto** const inputs = scratch.column<const double*>(2 * dims + block.parameters.size() + 1);
    for (int axis = 0; axis < program.dims; ++axis) {
      inputs[axis] = points[axis];
      inputs[dims + axis] = (normals.x != nullptr ? normals : field.gradient)[axis];
    }
    *std::ranges::copy(block.parameters, inputs + 2 * dims).out = field.value;
    double* const holds = scratch.column(block.count);
    simd::run_tape(criteria.condition, block.count, inputs, &holds);
    return holds;
  };
  const auto test_beside = [&](int axis, double side) {
    const Columns3 probes = scratch.triple(block.count);
    for (std::size_t row = 0; row < block.count; ++row) {
      const auto normal = normals.x != nullptr ? simd::row_of(normals, row) : math::Vec3d{};
      const math::Vec3d step = kernel::sliver_step(axis, side, program.tolerance, normal);
      simd::set_row(probes, row, simd::row_of(block.points, row) + step);
    }
    return test_at(probes);
  };

  double* const holds = test_at(block.points);
  const bool checks_slivers =
      criteria.refuses_slivers &&
      std::any_of(holds, holds + block.count, [](double x) { return x != 0; });
  for (int axis = 0; axis < program.dims && checks_slivers; ++axis) {
    const double* const ahead = test_beside(axis, 1);
    const double* const behind = test_beside(axis, -1);
    for (std::size_t row = 0; row < block.count; ++row) holds[row] *= ahead[row] + behind[row];
  }
  block.keep_if(scratch, [&](std::size_t row) { return holds[row] != 0; });
}

}  // namespace headrace::cpu
