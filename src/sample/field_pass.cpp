#include "sample/field_pass.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "base/spatial_order.hpp"
#include "headrace/runtime.hpp"
#include "shape/field.hpp"

namespace headrace::sample {
namespace {

using cpu::block_size;
using shape::Subset;

/// A box around most of the points, from a few of them.
shape::Box rough_bounds(const PointColumns& points) {
  shape::Box box;
  for (std::size_t row = 0; row < points.count; row += points.count / 128 + 1) {
    math::Vec3d point{};
    for (int axis = 0; axis < std::ssize(points.coordinates); ++axis) {
      point[axis] = points.coordinates[axis][row];
    }
    box = box | shape::Box{point, point};
  }
  return box;
}

/// How many points to sort by place before measuring them, so that neighbours share their way
/// through the search structures. More would outgrow the cache themselves.
std::size_t points_worth_sorting(const shape::Body& body, const shape::Box& where) {
  double size = body.leaves().size() < 64 ? 0 : 16.0 * body.leaves().size();
  for (std::size_t i = 0; i < body.leaves().size() && i < 64; ++i) {
    const shape::Leaf& leaf = body.leaves()[i];
    if (leaf.spec().mesh == nullptr) continue;
    // Far points all take the same few ways.
    const double nearness = leaf.outline().diagonal() / where.diagonal();
    size += leaf.spec().mesh->solid->mesh().faces().size() * std::min(1.0, nearness * nearness);
  }
  return size < 1024 ? 0 : static_cast<std::size_t>(std::clamp(size, 32768.0, 131072.0));
}

/// Whole columns are put in order and back one at a time, so that each stays in the cache.
void fill_in_spatial_order(const shape::Body& body, const shape::Query& query,
                           const PointColumns& points, const ColumnViews& outputs,
                           const Bounds& bounds, std::size_t begin, std::size_t count) {
  const std::size_t parameters = points.parameters.size();
  // The first four hold the points as they come, and then the field.
  cpu::Columns table(7 + parameters, count);
  const cpu::Columns3 given = table.triple(0);
  const cpu::Columns3 sorted = table.triple(4);
  for (int axis = 0; axis < 3; ++axis) {
    points.read_axis(axis, count, [begin](std::size_t i) { return begin + i; }, given[axis]);
  }
  const auto order =
      spatial_order(count, bounds, [given](std::size_t row) { return cpu::row_of(given, row); });
  const auto row_at = [begin, rows = order.data()](std::size_t i) { return begin + rows[i]; };
  for (int axis = 0; axis < 3; ++axis) points.read_axis(axis, count, row_at, sorted[axis]);
  for (std::size_t i = 0; i < parameters; ++i)
    points.parameters[i].read(count, row_at, table[7 + i]);

  // Nested, so on this thread alone, but it lets a long task be cancelled.
  parallel_ranges("measuring", count, block_size, [&](std::size_t first, std::size_t last) {
    cpu::Scratch scratch;
    auto** const values = scratch.column<double*>(parameters);
    for (std::size_t i = 0; i < parameters; ++i) values[i] = table[7 + i] + first;
    const cpu::Columns3 gradient = outputs.size() > 1 ? table.triple(1) : cpu::Columns3{};
    finished_field(body, {last - first, cpu::from_row(sorted, first), values}, query,
                   {table[0] + first, cpu::from_row(gradient, first)});
  });
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].write(count, row_at, table[i]);
}

/// From so far away that the shape is a point, squares may overflow. The distance is then in
/// proportion to that of a nearer point in the same direction.
void remeasure_remote_rows(const shape::Body& body, const shape::Rows& rows,
                           const shape::Query& query, shape::FieldColumns out) {
  const double horizon = kernel::horizon_for(body.tolerance());
  const auto reach_of = [&](auto row) { return kernel::reach_of(cpu::row_of(rows.points, row)); };
  cpu::Scratch scratch;
  const Subset remote = Subset::all(rows.count).where(scratch, [&](auto, auto row) {
    return reach_of(row) > horizon;
  });
  if (remote.count == 0) return;

  shape::Rows nearer = rows;
  nearer.points = scratch.triple(rows.count);
  for (std::size_t row = 0; row < rows.count; ++row) {
    const double pull = horizon / std::max(reach_of(row), horizon);
    cpu::set_row(nearer.points, row, cpu::row_of(rows.points, row) * pull);
  }
  const shape::FieldColumns found = out.like(rows.count, scratch);
  evaluate_field(body, nearer, query, found);
  remote.each([&](auto, auto row) {
    if (!kernel::scales_from_horizon(out.value[row], found.value[row], horizon)) return;
    out.value[row] = found.value[row] / horizon * reach_of(row);
    if (out.gradient.x != nullptr)
      cpu::set_row(out.gradient, row, cpu::row_of(found.gradient, row));
  });
}

}  // namespace

void finished_field(const shape::Body& body, const shape::Rows& rows, const shape::Query& query,
                    shape::FieldColumns out) {
  evaluate_field(body, rows, query, out);
  if (query.known_sign == 0) remeasure_remote_rows(body, rows, query, out);
  const double sign = query.known_sign;
  for (std::size_t i = 0; i < rows.count; ++i)
    out.value[i] = kernel::finished_value(out.value[i], sign);
}

void fill_field(const shape::Body& body, const shape::Query& query, const PointColumns& points,
                const ColumnViews& outputs) {
  if (points.count == 0) return;
  body.prepare();
  const shape::Box where = rough_bounds(points);
  const std::size_t sorted = points_worth_sorting(body, where);
  if (sorted == 0) {
    return parallel_ranges("measuring", points.count, block_size, [&](auto begin, auto end) {
      cpu::Scratch scratch;
      const std::size_t size = end - begin;
      const shape::FieldColumns field{scratch.column(size),
                                      outputs.size() > 1 ? scratch.triple(size) : cpu::Columns3{}};
      finished_field(body, points.block(begin, size, scratch), query, field);
      outputs[0].write_from(begin, size, field.value);
      for (int i = 1; i < std::ssize(outputs); ++i) {
        outputs[i].write_from(begin, size, field.gradient[i - 1]);
      }
    });
  }
  const std::size_t threads = get_num_threads();
  const std::size_t tasks = (points.count / sorted / threads + 1) * threads;
  const std::size_t grain = std::max(block_size, points.count / tasks + 1);
  parallel_ranges("measuring", points.count, grain, [&](std::size_t begin, std::size_t end) {
    const StageShare progress("measuring", static_cast<double>(begin) / points.count);
    fill_in_spatial_order(body, query, points, outputs, where.bounds(), begin, end - begin);
  });
}

}  // namespace headrace::sample
