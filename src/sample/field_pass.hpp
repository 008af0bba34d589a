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

  /// As ColumnView::read. An axis that the points do not have is 0.
  template <class RowAt>
  void read_axis(std::size_t axis, std::size_t size, const RowAt& row_at, double* to) const {
    if (axis < coordinates.size()) return coordinates[axis].read(size, row_at, to);
    std::fill_n(to, size, 0.0);
  }

  /// The rows from `first` on.
  shape::Rows block(std::size_t first, std::size_t size, cpu::Scratch& scratch) const {
    const auto row_at = [first](std::size_t i) { return first + i; };
    auto** const values = scratch.column<double*>(parameters.size());
    const shape::Rows rows{size, scratch.triple(size), values};
    for (int axis = 0; axis < 3; ++axis) read_axis(axis, size, row_at, rows.points[axis]);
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
