#include "sample/field_pass.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/parallel.hpp"
#include "base/spatial_order.hpp"
#include "headrace/runtime.hpp"
#include "shape/field.hpp"

namespace headrace::sample {
namespace {

using cpu::block_size;
using shape::Subset;

/// How many points to sort by place before measuring them, so that neighbours share their way
/// through the search structures. More would outgrow the cache themselves.
std::size_t points_worth_sorting(const shape::Body& body) {
  std::size_t size = body.leaves().size() < 64 ? 0 : 16 * body.leaves().size();
  for (std::size_t i = 0; i < body.leaves().size() && i < 64; ++i) {
    if (const auto* mesh = body.leaves()[i].spec().mesh) size += mesh->solid->mesh().faces().size();
  }
  return size < 1024 ? 0 : std::clamp<std::size_t>(size / 2, 8192, 131072);
}

/// From so far away that the shape is a point, squares may overflow. The distance is then in
/// proportion to that of a nearer point in the same direction.
void remeasure_remote_rows(const shape::Body& body, const shape::Rows& rows,
                           const shape::Query& query, shape::FieldColumns out) {
  const double horizon = 0x1p92 * body.tolerance();
  const auto reach_of = [&](std::size_t row) {
    const kernel::Vec3d point = cpu::row_of(rows.points, row);
    return std::max({std::abs(point.x), std::abs(point.y), std::abs(point.z)});
  };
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
    // A point far along a channel is still near its walls.
    if (std::abs(found.value[row]) < horizon / 4 && std::isfinite(out.value[row])) return;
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
  for (std::size_t i = 0; i < rows.count; ++i) {
    const double value = std::abs(out.value[i]) < HUGE_VAL ? out.value[i] : 0;
    out.value[i] = sign == 0 ? value : sign * std::max(sign * value, double{FLT_MIN});
  }
}

void fill_field(const shape::Body& body, const shape::Query& query, const PointColumns& points,
                const ColumnViews& outputs) {
  if (points.count == 0) return;
  body.prepare();
  const auto fill_block = [&](std::size_t size, const auto& row_at) {
    cpu::Scratch scratch;
    const shape::FieldColumns field{scratch.column(size),
                                    outputs.size() > 1 ? scratch.triple(size) : cpu::Columns3{}};
    finished_field(body, points.block(size, row_at, scratch), query, field);
    outputs[0].write(size, row_at, field.value);
    for (int i = 1; i < std::ssize(outputs); ++i)
      outputs[i].write(size, row_at, field.gradient[i - 1]);
  };

  const std::size_t sorted = points_worth_sorting(body);
  if (sorted == 0) {
    return parallel_ranges("measuring", points.count, block_size, [&](auto begin, auto end) {
      fill_block(end - begin, [begin](std::size_t i) { return begin + i; });
    });
  }
  const std::size_t threads = get_num_threads();
  const std::size_t tasks = (points.count / sorted / threads + 1) * threads;
  const std::size_t grain = std::max(block_size, points.count / tasks + 1);
  parallel_ranges("measuring", points.count, grain, [&](std::size_t begin, std::size_t end) {
    const auto order = spatial_order(end - begin, body.bounds(), [&](std::size_t i) {
      Point point{};
      for (int axis = 0; axis < body.dims(); ++axis)
        point[axis] = points.coordinates[axis][begin + i];
      return point;
    });
    // Nested, so on this thread alone, but it lets a long task be cancelled.
    const StageShare progress("measuring", static_cast<double>(begin) / points.count);
    parallel_ranges(
        "measuring", order.size(), block_size, [&](std::size_t first, std::size_t last) {
          const std::uint32_t* const rows = &order[first];
          fill_block(last - first, [begin, rows](std::size_t i) { return begin + rows[i]; });
        });
  });
}

}  // namespace headrace::sample
