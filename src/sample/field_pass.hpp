#pragma once

#include "sample/column_view.hpp"
#include "shape/body.hpp"

namespace headrace::sample {

/// Points with their parameters, as columns of arrays.
struct PointColumns {
  std::size_t count = 0;
  /// One for each dimension.
  ColumnViews coordinates{};
  /// One for each parameter of the body.
  ColumnViews parameters{};

  /// The rows `row_at(0)`, `row_at(1)` and so on.
  template <class RowAt>
  shape::Rows block(std::size_t size, const RowAt& row_at, cpu::Scratch& scratch) const {
    auto** const values = scratch.column<double*>(parameters.size());
    const shape::Rows rows{size, scratch.triple(size), values};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double* const column = rows.points[static_cast<int>(axis)];
      if (axis < coordinates.size()) {
        coordinates[axis].read(size, row_at, column);
      } else {
        std::fill_n(column, size, 0.0);
      }
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      parameters[i].read(size, row_at, values[i] = scratch.column(size));
    }
    return rows;
  }
};

/// The field as users get it: 0 where there is no inside to measure from, and where its sign is
/// known, of that sign in spite of rounding.
void finished_field(const shape::Body& body, const shape::Rows& rows, const shape::Query& query,
                    shape::FieldColumns out);

/// Writes that to `outputs`, on all threads: sdf, and then the gradient if there are columns for
/// it.
void fill_field(const shape::Body& body, const shape::Query& query, const PointColumns& points,
                const ColumnViews& outputs);

}  // namespace headrace::sample
