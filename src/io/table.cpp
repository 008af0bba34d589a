#include "io/table.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/visit_dtype.hpp"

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
  const std::vector<int> axes = coordinate_axes(columns);
  const bool single = std::ranges::all_of(
      axes, [&](int axis) { return columns.at(axis_names[axis]).dtype() == DType::float32; });
  const std::size_t rows = row_count(columns);
  Array positions(single ? DType::float32 : DType::float64, {static_cast<std::int64_t>(rows), 3});
  visit_dtype(positions.dtype(), [&]<class T>(T) {
    const std::span<T> out = positions.values<T>();
    if (axes.size() < 3) std::ranges::fill(out, T(0));
    for (const int axis : axes) {
      const Array column = columns.at(axis_names[axis]).as(positions.dtype());
      const std::span<T> in = column.values<T>();
      for (std::size_t row = 0; row < rows; ++row) out[3 * row + axis] = in[row];
    }
  });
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
