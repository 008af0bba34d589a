#include "results/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "base/columns.hpp"
#include "base/parallel.hpp"
#include "cells/ghosts.hpp"
#include "cells/measure.hpp"

namespace headrace::results {
namespace {

using cells::CellMesh;
using cells::Measure;
using cells::Run;
using math::Vec3d;

bool is_finite(const Vec3d& point) { return std::isfinite(point.x + point.y + point.z); }

template <class Real>
class GeometryBuilder {
 public:
  GeometryBuilder(const CellMesh& mesh, std::uint64_t count)
      : mesh_(mesh),
        dimension_(dimension_of(mesh)),
        points_(mesh.points),
        geometry_{.is_row = Buffer<bool>(count)} {
    require_room(static_cast<double>(count * 4 * sizeof(Real)));
    for (int i = 0; i < (dimension_ == 2 ? 7 : 4); ++i) {
      const Array& column = geometry_.columns.emplace_back(
          dtype_of<Real>(), Array::Extents{static_cast<std::int64_t>(count), 1});
      out_[i] = column.values<Real>().data();
    }
  }

  RowGeometry at_cells() && {
    parallel_runs(mesh_, "measuring", [&](const Run& run) {
      cells::Measurer measurer(points_);
      for (std::size_t i = 0; i < run.size(); ++i) {
        const bool counts = geometry_.is_row[run.number(i)] = is_row(run, i);
        if (counts) put(run.number(i), measure(measurer, run, i));
      }
    });
    return finish();
  }

  RowGeometry at_points() && {
    share_cells();
    drop_ghosts();
    parallel_ranges("measuring", sizes_.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t p = begin; p < end; ++p) {
        // A scanner marks the points that it missed with NaN.
        geometry_.is_row[p] = uses_[p] != Use::others && is_finite(points_[p]);
        put(p, {points_[p], dimension_ < 0 ? 1 : sizes_[p],
                dimension_ == 2 ? normalized(normals_[p], Vec3d{}) : Vec3d{}});
      }
    });
    return finish();
  }

 private:
  /// Which cells use a point.
  enum class Use : std::uint8_t { none, others, rows };

  bool is_row(const Run& run, std::size_t i) const {
    return run[i].type->dimension == dimension_ && dimension_ >= 0 && !run.is_ghost(i);
  }

  static Measure measure(cells::Measurer& measurer, const Run& run, std::size_t i) {
    if (run[i].type->form == cells::Form::unknown) run.require_known(i);
    const Measure found = measurer(run[i]);
    if (!is_finite(found.centroid) || !std::isfinite(found.size)) {
      run.refuse(i, "has a point that is not finite; mend it in the program that wrote the file");
    }
    return found;
  }

  void put(std::size_t at, const Measure& measure) {
    for (int axis = 0; axis < 3; ++axis) out_[axis][at] = static_cast<Real>(measure.centroid[axis]);
    out_[3][at] = static_cast<Real>(measure.size);
    for (int axis = 0; axis < 3 && dimension_ == 2; ++axis)
      out_[4 + axis][at] = static_cast<Real>(measure.normal[axis]);
  }

  /// Gives each point an equal share of each of its cells. It is serial, so that sums have one
  /// order.
  void share_cells() {
    sizes_.resize(mesh_.point_count());
    uses_.resize(sizes_.size());
    normals_.resize(dimension_ == 2 ? sizes_.size() : 0);
    std::vector<bool> is_listed(sizes_.size());
    std::vector<std::uint32_t> distinct;
    cells::Measurer measurer(points_);
    for_each_run(mesh_, "measuring", [&](const Run& run) {
      for (std::size_t i = 0; i < run.size(); ++i) {
        const Use use = is_row(run, i) ? Use::rows : Use::others;
        for (const std::uint32_t p : run[i].nodes) uses_[p] = std::max(uses_[p], use);
        if (use != Use::rows) continue;
        // A collapsed cell lists a point twice.
        distinct.clear();
        for (const std::uint32_t p : run[i].nodes) {
          if (!is_listed[p]) distinct.push_back(p);
          is_listed[p] = true;
        }
        const Measure whole = measure(measurer, run, i);
        const double share = whole.size / static_cast<double>(distinct.size());
        for (const std::uint32_t p : distinct) {
          is_listed[p] = false;
          sizes_[p] += share;
          if (dimension_ == 2) normals_[p] = normals_[p] + whole.normal * share;
        }
      }
    });
  }

  /// A ghost point hands its shares to its owner. If it has none, as when a piece is read alone, it
  /// stays a row, and no area is lost.
  void drop_ghosts() {
    for (const auto [ghost, owner] : ghost_points(mesh_)) {
      if (uses_[ghost] == Use::rows) {
        if (owner == ghost) continue;
        sizes_[owner] += sizes_[ghost];
        if (dimension_ == 2) normals_[owner] = normals_[owner] + normals_[ghost];
        uses_[owner] = Use::rows;
      }
      uses_[ghost] = Use::others;
    }
  }

  RowGeometry finish() {
    geometry_.count = std::ranges::count(geometry_.is_row, true);
    for (Array& column : geometry_.columns) column = geometry_.rows_of(column);
    return std::move(geometry_);
  }

  const CellMesh& mesh_;
  int dimension_;
  cells::Points points_;
  RowGeometry geometry_;
  std::array<Real*, 7> out_{};
  // For each point.
  std::vector<double> sizes_;
  std::vector<Vec3d> normals_;
  std::vector<Use> uses_;
};

template <class Real>
RowGeometry geometry_as(const CellMesh& mesh, At at) {
  if (at == At::cells) return GeometryBuilder<Real>(mesh, mesh.cell_count()).at_cells();
  return GeometryBuilder<Real>(mesh, mesh.point_count()).at_points();
}

}  // namespace

Array RowGeometry::rows_of(const Array& all) const {
  if (count == std::ssize(is_row)) return all;
  const std::size_t bytes = row_size(all) * size_of(all.dtype());
  auto* const start = static_cast<char*>(all.data());
  char* next = start;
  for (std::size_t i = 0; i < is_row.size(); ++i) {
    if (is_row[i]) next = static_cast<char*>(std::memmove(next, start + i * bytes, bytes)) + bytes;
  }
  return {all.dtype(), {count, all.shape()[1]}, all.owner()};
}

RowGeometry row_geometry(const CellMesh& mesh, At at, DType dtype) {
  return dtype == DType::float32 ? geometry_as<float>(mesh, at) : geometry_as<double>(mesh, at);
}

}  // namespace headrace::results
