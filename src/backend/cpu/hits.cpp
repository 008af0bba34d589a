#include <algorithm>

#include "accel/mesh_index.hpp"
#include "backend/cpu/csg.hpp"
#include "backend/cpu/run.hpp"
#include "backend/cpu/true_distance.hpp"
#include "base/parallel.hpp"
#include "base/spatial_order.hpp"
#include "headrace/runtime.hpp"
#include "mesh/mesh_data.hpp"

namespace headrace::cpu {
namespace {

using kernel::Job;

/// `row_at(i)` gives the output's row for the hit's row i.
template <class RowAt>
void write_outputs(const Job& job, std::size_t count, const RowAt& row_at, const HitColumns& hit) {
  for (const kernel::Output& output : job.outputs) {
    if (!output.is_of_hit()) continue;
    output.column.write(count, row_at,
                        kernel::Record<double*>{{}, hit}.of(output.quantity, output.index));
  }
}

/// Reads given points. An axis that they do not have is 0.
template <class RowAt>
void read_points(const Job& job, std::size_t count, const RowAt& row_at, Columns3 to) {
  for (int axis = 0; axis < job.program.dims; ++axis) {
    job.coordinates[axis].read(count, row_at, to[axis]);
  }
  for (int axis = job.program.dims; axis < 3; ++axis) std::fill_n(to[axis], count, 0.0);
}

void read_nodes(const math::Vec3<math::Span<double>>& nodes, std::size_t first, const Rows& rows) {
  const std::size_t line = first / nodes.z.size;
  std::array at{line / nodes.y.size, line % nodes.y.size, first % nodes.z.size};
  for (std::size_t i = 0; i < rows.count; ++i) {
    simd::set_row(rows.points, i, {nodes.x[at[0]], nodes.y[at[1]], nodes.z[at[2]]});
    for (int axis = 2; ++at[axis] == nodes[axis].size && axis > 0; --axis) at[axis] = 0;
  }
}

void write_block(const Job& job, std::size_t first, std::size_t count) {
  Scratch scratch;
  const auto row_at = [first](std::size_t i) { return first + i; };
  auto** const values = scratch.column<double*>(job.parameters.size);
  for (std::size_t i = 0; i < job.parameters.size; ++i) {
    job.parameters[i].read(count, row_at, values[i] = scratch.column(count));
  }
  const Rows rows{count, scratch.triple(count), {values, job.parameters.size}};
  if (job.points == Job::Points::grid) {
    read_nodes(job.nodes, first, rows);
  } else {
    read_points(job, count, row_at, rows.points);
  }
  const HitColumns hit = hit_columns(job.query.detail, count, scratch);
  find_hits(job.program, job.target, rows, job.query, hit);
  write_outputs(job, count, row_at, hit);
}

/// Whole columns are put in Morton order and back one at a time, so that each stays in the cache.
void write_in_morton_order(const Job& job, const Bounds& bounds, std::size_t begin,
                           std::size_t count) {
  const std::size_t parameters = job.parameters.size;
  const kernel::Detail detail = job.query.detail;
  // The sorted points, the parameters, and then the unsorted points, which the hit overwrites.
  const std::size_t spare = 3 + parameters;
  simd::Columns table(spare + std::max(3, member_count(detail)), count);
  const Columns3 given = table.triple(spare);
  read_points(job, count, [begin](std::size_t i) { return begin + i; }, given);
  const auto order =
      spatial_order(count, bounds, [given](std::size_t row) { return simd::row_of(given, row); });
  const auto row_at = [begin, rows = order.data()](std::size_t i) { return begin + rows[i]; };
  read_points(job, count, row_at, table.triple(0));
  for (std::size_t i = 0; i < parameters; ++i) job.parameters[i].read(count, row_at, table[3 + i]);

  const auto hit_from = [&](std::size_t first) {
    return hit_columns(detail, [&](int member) { return table[spare + member] + first; });
  };
  // This nested loop stays on one thread, but lets a long task be cancelled.
  parallel_ranges("measuring", count, simd::block_size, [&](std::size_t first, std::size_t last) {
    Scratch scratch;
    auto** const values = scratch.column<double*>(parameters);
    for (std::size_t i = 0; i < parameters; ++i) values[i] = table[3 + i] + first;
    find_hits(job.program, job.target,
              {last - first, simd::from_row(table.triple(0), first), {values, parameters}},
              job.query, hit_from(first));
  });
  write_outputs(job, count, row_at, hit_from(0));
}

/// A box around most of the given points, from a few of them.
math::Aabb rough_bounds(const Job& job, std::size_t count) {
  math::Aabb box;
  for (std::size_t row = 0; row < count; row += count / 128 + 1) {
    math::Vec3d point{};
    for (int axis = 0; axis < job.program.dims; ++axis)
      point[axis] = job.coordinates[axis].get(row);
    box.add(point);
  }
  return box;
}

/// How many points to sort at a time, so that neighbours share their way through the search
/// structures. More would outgrow the cache themselves.
std::size_t points_worth_sorting(math::Span<kernel::Leaf> leaves, const math::Aabb& where) {
  double size = leaves.size < 64 ? 0 : 16.0 * leaves.size;
  for (std::size_t i = 0; i < leaves.size && i < 64; ++i) {
    if (leaves[i].mesh == nullptr) continue;
    // Far points all take the same few ways.
    const MeshInfo& mesh = leaves[i].mesh->mesh().data().summary;
    const double nearness =
        math::Aabb::of(mesh.bounds).diagonal() * leaves[i].scale / where.diagonal();
    size += mesh.triangles * std::min(1.0, nearness * nearness);
  }
  return size < 1024 ? 0 : static_cast<std::size_t>(std::clamp(size, 8192.0, 131072.0));
}

}  // namespace

void write_hits(const Job& job, std::size_t count) {
  if (count == 0) return;
  prepare(job.program, job.query);
  const bool is_membership = job.query.detail == kernel::Detail::sign;
  const bool may_sort = job.points != Job::Points::grid && !is_membership;
  const math::Aabb where = may_sort ? rough_bounds(job, count) : math::Aabb();
  const std::size_t sorted = may_sort ? points_worth_sorting(job.program.leaves, where) : 0;
  if (sorted == 0) {
    return parallel_ranges(is_membership ? "testing" : "measuring", count, simd::block_size,
                           [&](auto begin, auto end) { write_block(job, begin, end - begin); });
  }
  const std::size_t threads = get_num_threads();
  const std::size_t tasks = (count / sorted / threads + 1) * threads;
  const std::size_t grain = std::max(simd::block_size, count / tasks + 1);
  parallel_ranges("measuring", count, grain, [&](std::size_t begin, std::size_t end) {
    const ProgressScope progress("measuring", static_cast<double>(begin) / count);
    write_in_morton_order(job, where.bounds(), begin, end - begin);
  });
}

}  // namespace headrace::cpu
