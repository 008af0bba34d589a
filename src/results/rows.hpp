#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "cells/cell_mesh.hpp"
#include "headrace/results.hpp"

namespace headrace::results {

struct ColumnInfo {
  std::string name;
  DType dtype;
  std::int64_t width;

  friend bool operator==(const ColumnInfo&, const ColumnInfo&) = default;
};

/// What all the cases of a source must agree on.
struct Layout {
  /// How messages name the case.
  std::string source;
  int dimension;
  std::vector<ColumnInfo> fields;

  /// Throws InvalidInput, naming both cases, unless they differ at most in the order of their
  /// fields.
  void require_like(const Layout& first) const;
};

/// Decodes no field. Throws InvalidInput for a field that has the name of one of our columns.
Layout layout_of(const cells::CellMesh& mesh, At at, DType dtype);

/// Whether rows can have a column of this name that is not a field.
bool is_own_column(std::string_view name);
/// Throws InvalidInput, starting with `source`, if it is.
void require_free_name(const std::string& name, const std::string& source);

/// Makes the columns in order, and keeps each only while others are made from it.
void make_rows(const cells::CellMesh& mesh, At at, DType dtype, const std::optional<Shape>& body,
               FunctionRef<void(const std::string& name, const Array& column)> take);

/// A field's tuples, as (N, components). Integers become int32 or int64, and other numbers `real`.
/// Throws InvalidInput, starting with `source`, for a value that would not survive that.
Array column_of(const cells::StoredField& field, DType real, const std::string& source);

}  // namespace headrace::results
