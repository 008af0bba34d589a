#include "results/rows.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "cells/points.hpp"
#include "cells/run.hpp"
#include "headrace/distance.hpp"
#include "query/schema.hpp"
#include "results/geometry.hpp"

namespace headrace::results {
namespace {

using query::Quantity;

/// The names of the columns that these quantities have.
std::vector<std::string> names_of(std::initializer_list<Quantity> quantities, int dims) {
  query::Schema schema;
  for (const Quantity quantity : quantities) query::append(schema, quantity, dims, DType::float64);
  std::vector<std::string> names;
  for (const query::ColumnSpec& column : schema) names.push_back(column.name);
  return names;
}

DType column_type(Scalar type, DType real) {
  if (cells::is_real(type)) return real;
  return size_of(type) < 4 || type == Scalar::i32 ? DType::int32 : DType::int64;
}

const cells::Fields& fields_at(const cells::CellMesh& mesh, At at) {
  return at == At::cells ? mesh.cell_data : mesh.point_data;
}

/// Throws if rounding to float32 has merged the rows of a mesh that is far away for its size.
void require_float32_resolves(std::span<const Array> coordinates, const cells::CellMesh& mesh) {
  if (mesh.points.type() == Scalar::f32 || coordinates[0].size() < 2) return;
  double extent = 0, magnitude = 0;
  for (const Array& column : coordinates) {
    const auto [low, high] = std::ranges::minmax(column.values<float>());
    extent = std::max<double>(extent, high - low);
    magnitude = std::max<double>({magnitude, -low, high});
  }
  if (float32_resolves(extent, magnitude)) return;
  // Rows may all be at one place, and the mesh still be large enough.
  const cells::Points points(mesh.points);
  for (std::size_t p = 1; p < mesh.point_count(); ++p)
    extent = std::max(extent, max_norm(points[p] - points[0]));
  if (extent == 0 || float32_resolves(extent, magnitude)) return;
  fail(
      "{}: the mesh is {:.3g} across at {:.3g} from the origin, which float32 cannot resolve; pass "
      "dtype float64",
      mesh.source, extent, magnitude);
}

/// `sdf` and its gradient at the rows' coordinates as they are rounded.
template <class Real>
std::vector<Array> distance_columns(const Shape& body, std::span<const Array> coordinates) {
  // Large enough for the search to sort its queries well, and small beside the columns.
  constexpr std::int64_t step = 1 << 19;
  const std::int64_t rows = coordinates[0].shape()[0];
  const int dims = body.dims();
  std::vector<Array> columns;
  for (int i = 0; i <= dims; ++i) columns.emplace_back(dtype_of<Real>(), Array::Extents{rows, 1});
  for (std::int64_t first = 0; first < rows; first += step) {
    const std::int64_t count = std::min(step, rows - first);
    const ProgressScope progress("distance",
                                 static_cast<double>(first) / static_cast<double>(rows));
    const Array points(dtype_of<Real>(), {count, dims});
    for (int axis = 0; axis < dims; ++axis) {
      const Real* const from = coordinates[axis].values<Real>().data() + first;
      Real* const to = points.values<Real>().data() + axis;
      for (std::int64_t i = 0; i < count; ++i) to[i * dims] = from[i];
    }
    const Distances found = signed_distance(body, points, {.gradient = true});
    std::ranges::copy(found.sdf.values<Real>(), columns[0].values<Real>().begin() + first);
    for (int axis = 0; axis < dims; ++axis) {
      const Real* const from = found.gradient.values<Real>().data() + axis;
      Real* const to = columns[1 + axis].values<Real>().data() + first;
      for (std::int64_t i = 0; i < count; ++i) to[i] = from[i * dims];
    }
  }
  return columns;
}

Array row_numbers(const RowGeometry& geometry) {
  const Array numbers(DType::int64, {geometry.count, 1});
  std::int64_t* next = numbers.values<std::int64_t>().data();
  for (std::int64_t i = 0; i < std::ssize(geometry.is_row); ++i) {
    if (geometry.is_row[i]) *next++ = i;
  }
  return numbers;
}

std::string layout_text(const Layout& layout) {
  std::vector<std::string> fields;
  fields.reserve(layout.fields.size());
  for (const ColumnInfo& field : layout.fields) {
    fields.push_back(
        fmt::format("{} ({} {})", printable(field.name), field.width, name_of(field.dtype)));
  }
  return fmt::format("{}-D cells and the fields [{}]", std::max(0, layout.dimension),
                     fmt::join(fields, ", "));
}

}  // namespace

void Layout::require_like(const Layout& first) const {
  if (dimension == first.dimension && std::ranges::is_permutation(fields, first.fields)) return;
  fail("{} has {}, but {} has {}; cases must agree, so choose the fields that all have", source,
       layout_text(*this), first.source, layout_text(first));
}

bool is_own_column(std::string_view name) {
  static const std::vector<std::string> names = names_of(
      {Quantity::point, Quantity::weight, Quantity::normal, Quantity::value, Quantity::gradient},
      3);
  return name == row_column || std::ranges::count(names, name) > 0;
}

void require_free_name(const std::string& name, const std::string& source) {
  if (!is_own_column(name)) return;
  fail(
      "{0}: the field '{1}' has the name of one of the rows' own columns; rename it, as in "
      "fields={{\"file_{1}\": \"{1}\"}}, or leave it out",
      source, name);
}

Layout layout_of(const cells::CellMesh& mesh, At at, DType dtype) {
  query::precision_of(dtype);
  Layout layout{mesh.source, dimension_of(mesh), {}};
  for (const cells::StoredField& field : fields_at(mesh, at)) {
    if (field.name == cells::ghost_field) continue;
    require_free_name(field.name, mesh.source);
    layout.fields.push_back({field.name, column_type(field.values.type(), dtype),
                             static_cast<std::int64_t>(field.components)});
  }
  return layout;
}

Array column_of(const cells::StoredField& field, DType real, const std::string& source) {
  const cells::Values& values = field.values;
  const DType dtype = column_type(values.type(), real);
  const auto width = static_cast<std::int64_t>(field.components);
  const Array column(dtype, {static_cast<std::int64_t>(values.size()) / width, width},
                     values.copy(scalar_of(dtype)));
  if (values.type() == Scalar::u64 &&
      std::ranges::any_of(column.values<std::int64_t>(), [](auto x) { return x < 0; })) {
    fail("{}: the field {} has a value past the range of int64; leave it out", source,
         excerpt(field.name));
  }
  if (values.type() == Scalar::f64 && dtype == DType::float32) {
    const std::span<const float> narrow = column.values<float>();
    parallel_ranges("reading", narrow.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      int infinities = 0;
      for (std::size_t i = begin; i < end; ++i)
        infinities += std::abs(narrow[i]) == HUGE_VALF ? 1 : 0;
      if (infinities == 0) return;
      std::vector<double> wide(end - begin);
      values.read(begin, wide.size(), Scalar::f64, wide.data());
      for (std::size_t i = begin; i < end; ++i) {
        if (std::isinf(narrow[i]) && std::isfinite(wide[i - begin])) {
          fail(
              "{}: the field {} has the value {}, which float32 cannot hold; pass dtype float64, "
              "or leave it out",
              source, excerpt(field.name), wide[i - begin]);
        }
      }
    });
  }
  return column;
}

void make_rows(const cells::CellMesh& mesh, At at, DType dtype, const std::optional<Shape>& body,
               FunctionRef<void(const std::string&, const Array&)> take) {
  const Layout layout = layout_of(mesh, at, dtype);
  if (at == At::cells && layout.dimension < 0 && mesh.cell_count() == 0 && mesh.point_count() > 0) {
    fail("{}: there are points but no cells; ask for rows at points", mesh.source);
  }
  RowGeometry geometry = row_geometry(mesh, at, dtype);
  std::vector<Array>& columns = geometry.columns;
  if (dtype == DType::float32) require_float32_resolves(std::span(columns).first(3), mesh);
  const auto take_all = [&](const std::vector<Array>& arrays,
                            const std::vector<std::string>& names) {
    for (std::size_t i = 0; i < arrays.size(); ++i) take(names[i], arrays[i]);
  };
  take_all(columns, names_of({Quantity::point, Quantity::weight, Quantity::normal}, 3));
  columns.resize(3);
  if (body) {
    take_all(dtype == DType::float32 ? distance_columns<float>(*body, columns)
                                     : distance_columns<double>(*body, columns),
             names_of({Quantity::value, Quantity::gradient}, 3));
  }
  columns.clear();
  take(std::string(row_column), row_numbers(geometry));
  for (const ColumnInfo& info : layout.fields) {
    take(info.name, geometry.rows_of(column_of(*find_field(fields_at(mesh, at), info.name), dtype,
                                               mesh.source)));
  }
}

}  // namespace headrace::results
