#pragma once

#include <vector>

#include "shape/rows.hpp"

namespace headrace::sample {

using cpu::Columns3;
using shape::Subset;

/// Each of so many columns, in the rows of `subset`.
inline double* const* gather_each(Subset subset, double* const* columns, std::size_t count,
                                  cpu::Scratch& scratch) {
  auto** const gathered = scratch.column<double*>(count);
  for (std::size_t i = 0; i < count; ++i) gathered[i] = subset.gather(columns[i], scratch);
  return gathered;
}

/// Candidate points on their way through a sampler's tests. Its columns live in a Scratch.
struct Block {
  /// Drops all rows but these.
  void keep(Subset subset, cpu::Scratch& scratch) {
    if (subset.rows == nullptr) return;
    points = subset.gather(points, scratch);
    if (normals.x != nullptr) normals = subset.gather(normals, scratch);
    parameters = gather_each(subset, parameters, parameter_count, scratch);
    if (leaves != nullptr) leaves = subset.gather(leaves, scratch);
    if (origins != nullptr) origins = subset.gather(origins, scratch);
    count = subset.count;
  }

  /// Keeps the rows for which `passes(row)` holds.
  template <class Test>
  void keep_if(cpu::Scratch& scratch, const Test& passes) {
    keep(Subset::all(count).where(scratch, [&](auto, auto row) { return passes(row); }), scratch);
  }

  shape::Rows rows() const { return {count, points, parameters}; }

  /// Coordinates, normals if it has them, and parameters.
  std::vector<const double*> columns(int dims) const {
    std::vector<const double*> all;
    all.reserve(6 + parameter_count);
    for (const Columns3& vector : {points, normals}) {
      for (int axis = 0; axis < dims && vector.x != nullptr; ++axis) all.push_back(vector[axis]);
    }
    all.insert(all.end(), parameters, parameters + parameter_count);
    return all;
  }

  std::size_t count = 0;
  Columns3 points{};
  double* const* parameters = nullptr;
  std::size_t parameter_count = 0;
  /// On a boundary: the normal, and the leaf that the point was drawn from.
  Columns3 normals{};
  std::uint32_t* leaves = nullptr;
  /// If set, the row of another block that each came from.
  std::uint32_t* origins = nullptr;
};

}  // namespace headrace::sample
