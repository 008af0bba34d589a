#include "base/columns.hpp"

#include <numeric>

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace headrace {

std::size_t row_size(const Array& array) {
  const Array::Extents& shape = array.shape();
  return std::accumulate(shape.begin() + 1, shape.end(), std::size_t{1}, std::multiplies{});
}

Field field_of(std::string name, const Array& array) {
  return {std::move(name),
          scalar_of(array.dtype()),
          array.shape()[0],
          static_cast<std::int64_t>(row_size(array)),
          {array.owner(), array.data()}};
}

bool is_coordinate(std::string_view name) { return std::ranges::count(axis_names, name) > 0; }

std::vector<int> coordinate_axes(const Batch& columns) {
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const Array* column = columns.find(axis_names[axis]);
    if (column == nullptr) continue;
    if (row_size(*column) != 1) {
      fail("coordinate '{}' has shape ({}); give it shape (N,) or (N, 1)", axis_names[axis],
           fmt::join(column->shape(), ", "));
    }
    axes.push_back(axis);
  }
  if (axes.empty()) {
    fail("the format needs a column named x, y or z, and there are only {}; use .npz or .csv",
         columns.names());
  }
  return axes;
}

}  // namespace headrace
