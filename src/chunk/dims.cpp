#include "chunk/dims.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace headrace {

std::int64_t chunk::count_rows(const Array::Extents& dims) {
  std::int64_t count = 1;
  for (const std::int64_t extent : dims) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count)) {
      fail("a batch cannot have the dimensions ({})", fmt::join(dims, ", "));
    }
  }
  return count;
}

void chunk::require_within(IndexRange rows, const Array::Extents& dims) {
  const std::int64_t count = count_rows(dims);
  if (rows.start < 0 || rows.start > rows.stop || rows.stop > count) {
    fail("flat_start {} and flat_end {} are not a range within the {} rows of ({})", rows.start,
         rows.stop, count, fmt::join(dims, ", "));
  }
}

Array::Extents chunk::with_leading(Array::Extents dims, const Array::Extents& shape,
                                   std::size_t skipped) {
  for (std::size_t d = skipped; d < shape.size(); ++d) dims.push_back(shape[d]);
  return dims;
}

Array::Extents batch_dims(const std::vector<std::pair<std::string, Array::Extents>>& shapes,
                          int no_batch_dims) {
  if (no_batch_dims < 0) fail("no_batch_dims is {}; it cannot be negative", no_batch_dims);
  if (shapes.empty()) fail("inputs holds no array; give at least one");
  for (const auto& [name, shape] : shapes) {
    if (std::ssize(shape) < no_batch_dims) {
      fail("{} has the shape ({}), with fewer dimensions than no_batch_dims, which is {}", name,
           fmt::join(shape, ", "), no_batch_dims);
    }
  }
  Array::Extents dims(static_cast<std::size_t>(no_batch_dims), 1);
  for (std::size_t d = 0; d < dims.size(); ++d) {
    std::string_view widest;
    for (const auto& [name, shape] : shapes) {
      if (shape[d] == 1 || shape[d] == dims[d]) continue;
      if (dims[d] != 1) {
        fail("batch dimension {} is {} in {} but {} in {}; to broadcast, they must be equal or 1",
             d, dims[d], widest, shape[d], name);
      }
      dims[d] = shape[d];
      widest = name;
    }
  }
  return dims;
}

}  // namespace headrace
