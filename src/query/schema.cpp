#include "query/schema.hpp"

#include <algorithm>

#include "base/columns.hpp"
#include "base/fail.hpp"

namespace headrace::query {
namespace {

using kernel::Detail;

constexpr QuantityInfo table[] = {
    {Quantity::point, "", Kind::point, Detail::sign},
    {Quantity::value, "sdf", Kind::length, Detail::distance},
    {Quantity::gradient, "sdf__", Kind::vector, Detail::gradient},
    {Quantity::normal, "normal_", Kind::vector, Detail::closest},
    {Quantity::part, "part", Kind::invariant, Detail::closest, DType::int32, "part"},
    {Quantity::face, "face", Kind::invariant, Detail::closest, DType::int64, "face"},
    {Quantity::closest, "closest_", Kind::point, Detail::closest, {}, "closest"},
    {Quantity::partner, "partner_", Kind::point, Detail::sign},
    {Quantity::weight, "area", Kind::measure, Detail::sign},
};

}  // namespace

std::span<const QuantityInfo> quantities() { return table; }

const QuantityInfo& info_of(Quantity quantity) {
  return *std::ranges::find(table, quantity, &QuantityInfo::quantity);
}

void append(Schema& schema, Quantity quantity, int dims, DType real) {
  const QuantityInfo& info = info_of(quantity);
  for (int axis = 0; axis < info.width(dims); ++axis) {
    schema.push_back({std::string(info.name), quantity, axis, info.dtype.value_or(real)});
    if (info.has_axes()) schema.back().name += axis_names[axis];
  }
}

kernel::Precision precision_of(DType dtype) {
  if (dtype == DType::float32) return kernel::Precision::single;
  if (dtype == DType::float64) return kernel::Precision::full;
  fail("dtype must be float32 or float64, not {}", name_of(dtype));
}

}  // namespace headrace::query
