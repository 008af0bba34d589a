#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/job.hpp"

namespace headrace::query {

using kernel::Quantity;

/// How a quantity changes when the shape is moved, which also gives its width.
enum class Kind : std::uint8_t { point, vector, length, measure, invariant };

struct QuantityInfo {
  bool has_axes() const { return kind == Kind::point || kind == Kind::vector; }
  int width(int dims) const { return has_axes() ? dims : 1; }

  Quantity quantity;
  /// A point or a vector has a column for each axis, whose name follows this.
  std::string_view name;
  Kind kind;
  /// What a hit must have to give it.
  kernel::Detail detail;
  /// An integer type, or nothing for the sample's own floating-point type.
  std::optional<DType> dtype{};
  /// The name by which `extra` asks for it, if it can.
  std::string_view extra{};
};

/// Every quantity but the parameters.
std::span<const QuantityInfo> quantities();
const QuantityInfo& info_of(Quantity quantity);

struct ColumnSpec {
  std::string name;
  Quantity quantity;
  /// As in kernel::Output.
  int index;
  DType dtype;
};

/// A sample's columns, in order.
using Schema = std::vector<ColumnSpec>;

/// Adds a column for each component of the quantity.
void append(Schema& schema, Quantity quantity, int dims, DType real);

/// Throws InvalidInput unless `dtype` is float32 or float64.
kernel::Precision precision_of(DType dtype);

/// The column that starts at element `first` of an array, wherever the array lies.
inline kernel::Column column_of(const Array& array, std::size_t first = 0, std::size_t stride = 1) {
  return {static_cast<std::byte*>(array.owner().get()) + first * size_of(array.dtype()), stride,
          array.dtype()};
}

}  // namespace headrace::query
