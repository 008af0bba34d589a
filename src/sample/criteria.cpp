#include "sample/criteria.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "cpu/run_tape.hpp"
#include "cuda/image.hpp"
#include "expr/node.hpp"

// The tape's inputs are the coordinates, the direction, the parameters and, inside, sdf.

namespace headrace::sample {

std::vector<std::string> vector_names(const std::string& prefix, int dims) {
  std::vector<std::string> names(dims, prefix);
  for (int axis = 0; axis < dims; ++axis) names[axis] += shape::axis_names[axis];
  return names;
}

Criteria::Criteria(const std::optional<Expr>& condition, const shape::Body& body, Place place)
    : body_(body) {
  if (!condition) return;
  if (!condition->is_condition()) {
    fail("criteria must be a condition, such as 'x > 0', not the number {}", condition->text());
  }
  const bool inside = place == Place::interior;
  const int dims = body.dims();
  std::vector<std::string> inputs = vector_names("", dims);
  std::vector<expr::Uncertainty> uncertainties;
  uncertainties.reserve(6);
  for (const std::string& name : inputs) uncertainties.push_back({name, body.tolerance()});
  // A normal is as uncertain as a corner is, for the size of the shape.
  const double tilt = 16 * body.tolerance() / shape::Box::of(body.bounds()).diagonal();
  for (const std::string& name : vector_names(inside ? "sdf__" : "normal_", dims)) {
    inputs.push_back(name);
    uncertainties.push_back({name, std::clamp(tilt, 1e-12, 1e-5)});
  }
  inputs.insert(inputs.end(), body.space().names().begin(), body.space().names().end());
  if (inside) inputs.emplace_back("sdf");

  const Expr tolerant = expr::with_tolerance(*condition, uncertainties, inside);
  tape_.emplace(std::span(&tolerant, 1), inputs);
  has_equality_ = std::ranges::any_of(expr::bottom_up({&*condition, 1}), [](const Expr* part) {
    return part->node().op == kernel::Op::equal;
  });
  description_ = " that meets " + condition->text();
  reads_field_ = inside && tape_->reads(inputs.size() - 1);
  for (int axis = 0; axis < dims && inside; ++axis) reads_field_ |= tape_->reads(dims + axis);
}

void Criteria::refuse_slivers() {
  refuses_slivers_ = true;
  description_ += " on more than a thin cut";
}

double* Criteria::test(const Block& block, Columns3 points, shape::FieldColumns field,
                       cpu::Scratch& scratch) const {
  const std::size_t dims = body_.dims();
  auto** const inputs = scratch.column<const double*>(2 * dims + block.parameter_count + 1);
  for (int axis = 0; axis < body_.dims(); ++axis) {
    inputs[axis] = points[axis];
    inputs[dims + axis] = (block.normals.x != nullptr ? block.normals : field.gradient)[axis];
  }
  *std::copy_n(block.parameters, block.parameter_count, inputs + 2 * dims) = field.value;
  double* const holds = scratch.column(block.count);
  cpu::run_tape(*tape_, block.count, inputs, &holds);
  return holds;
}

/// A point is on a sliver if a short step either way, along the face or along an axis, leaves it.
void Criteria::clear_slivers(const Block& block, shape::FieldColumns field, double* holds) const {
  if (std::count(holds, holds + block.count, 0.0) == static_cast<std::ptrdiff_t>(block.count))
    return;
  cpu::Scratch scratch;
  const Columns3 probes = scratch.triple(block.count);
  const auto test_at = [&](int axis, double side) {
    for (std::size_t row = 0; row < block.count; ++row) {
      const auto normal =
          block.normals.x != nullptr ? cpu::row_of(block.normals, row) : math::Vec3d{};
      const math::Vec3d step = kernel::sliver_step(axis, side, body_.tolerance(), normal);
      cpu::set_row(probes, row, cpu::row_of(block.points, row) + step);
    }
    return test(block, probes, field, scratch);
  };
  for (int axis = 0; axis < body_.dims(); ++axis) {
    const double* const ahead = test_at(axis, 1);
    const double* const behind = test_at(axis, -1);
    for (std::size_t row = 0; row < block.count; ++row) holds[row] *= ahead[row] + behind[row];
  }
}

void Criteria::apply(Block& block, shape::FieldColumns field, cpu::Scratch& scratch) const {
  if (!tape_) return;
  double* const holds = test(block, block.points, field, scratch);
  if (refuses_slivers_) clear_slivers(block, field, holds);
  block.keep_if(scratch, [&](std::size_t row) { return holds[row] != 0; });
}

bool Criteria::may_hold(const shape::Box& points, const shape::Box& directions,
                        expr::Interval sdf) const {
  if (!tape_) return true;
  std::vector<expr::Interval> inputs;
  for (const shape::Box& box : {points, directions}) {
    for (int axis = 0; axis < body_.dims(); ++axis)
      inputs.push_back({box.low[axis], box.high[axis]});
  }
  inputs.insert(inputs.end(), body_.space().intervals().begin(), body_.space().intervals().end());
  inputs.push_back(sdf);
  return expr::range_of(*tape_, inputs).high > 0;
}

cuda::CriteriaView Criteria::view(cuda::Image& image) const {
  if (!tape_) return {};
  return {image.tape(tape_->view(), 1), reads_field_, refuses_slivers_};
}

}  // namespace headrace::sample
