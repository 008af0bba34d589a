#include "io/table.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace headrace::io {
namespace {

constexpr std::size_t longest_name = 1024;

void check_name(const std::string& name) {
  if (name.empty() || name.size() > longest_name) {
    fail("a column's name has {} bytes; give it from 1 to {}", name.size(), longest_name);
  }
  if (to_utf8(name) != name || name.find('\0') != std::string::npos) {
    fail("the column name {:?} is not UTF-8 text; rename it", name);
  }
}

template <class Real>
void fill_positions(const Batch& columns, const Array& positions) {
  const std::span<Real> out = positions.values<Real>();
  for (int axis = 0; axis < 3; ++axis) {
    const Array* column = columns.find(axis_names[axis]);
    const Array converted = column == nullptr ? Array() : column->as(positions.dtype());
    const auto* in = static_cast<const Real*>(converted.data());
    for (std::size_t row = 0; row < out.size() / 3; ++row) {
      out[3 * row + axis] = column == nullptr ? Real(0) : in[row];
    }
  }
}

}  // namespace

void check_table(const Batch& columns) {
  if (columns.empty()) fail("there are no columns");
  const Batch::Entry& first = *columns.begin();
  for (const auto& [name, array] : columns) {
    check_name(name);
    if (array.shape().empty() || row_size(array) == 0) {
      fail("column {:?} has shape ({}); give it shape (N,) or (N, components)", name,
           fmt::join(array.shape(), ", "));
    }
    if (array.shape()[0] != first.array.shape()[0]) {
      fail("column {:?} has {} rows but {:?} has {}; all must have the same length", name,
           array.shape()[0], first.name, first.array.shape()[0]);
    }
  }
}

Array positions_of(const Batch& columns) {
  const bool single = std::ranges::all_of(coordinate_axes(columns), [&](int axis) {
    return columns.at(axis_names[axis]).dtype() == DType::float32;
  });
  Array positions(single ? DType::float32 : DType::float64, {columns.begin()->array.shape()[0], 3});
  (single ? fill_positions<float> : fill_positions<double>)(columns, positions);
  return positions;
}

std::vector<Scalar> scalars_of(const Batch& columns) {
  std::vector<Scalar> scalars;
  for (const auto& [name, array] : columns) {
    const std::size_t width = row_size(array);
    for (std::size_t k = 0; k < width; ++k) {
      scalars.push_back({width == 1 ? name : fmt::format("{}_{}", name, k), array, width, k});
    }
  }
  return scalars;
}

void require_distinct_names(const std::vector<Scalar>& scalars) {
  std::set<std::string_view> seen;
  for (const Scalar& scalar : scalars) {
    if (!seen.insert(scalar.name).second) {
      fail("two columns would both be named {:?} in this format; rename one", scalar.name);
    }
  }
}

}  // namespace headrace::io
