#include "chunk/rows.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/visit_dtype.hpp"

namespace headrace {
namespace {

std::int64_t bytes_in_row(const Array& array, std::size_t no_batch_dims) {
  return chunk::count_rows(chunk::with_leading({}, array.shape(), no_batch_dims)) *
         static_cast<std::int64_t>(size_of(array.dtype()));
}

/// The row of an array of `shape` that broadcasts to `row` of a batch of `dims`.
std::int64_t own_row(std::int64_t row, const Array::Extents& dims, const Array::Extents& shape) {
  std::int64_t own = 0;
  std::int64_t stride = 1;
  for (std::size_t d = dims.size(); d-- > 0; row /= dims[d]) {
    if (shape[d] != 1) own += row % dims[d] * stride;
    stride *= shape[d];
  }
  return own;
}

/// Integers wrap round, as NumPy's do.
template <class T>
T sum_of(T a, T b) {
  if constexpr (std::is_same_v<T, bool>) {
    return a || b;
  } else if constexpr (std::is_integral_v<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
  } else {
    return a + b;
  }
}

}  // namespace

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

Array chunk_slice(const Array& array, std::int64_t flat_start, std::int64_t flat_end,
                  int no_batch_dims) {
  const Array::Extents dims = batch_dims({{"the array", array.shape()}}, no_batch_dims);
  chunk::require_within({flat_start, flat_end}, dims);
  auto* first =
      static_cast<std::byte*>(array.data()) + flat_start * bytes_in_row(array, dims.size());
  return {array.dtype(), chunk::with_leading({flat_end - flat_start}, array.shape(), dims.size()),
          std::shared_ptr<void>(std::make_shared<Array>(array), first)};
}

Array chunk::take_rows(const Array& array, IndexRange rows, const Array::Extents& dims) {
  if (std::equal(dims.begin(), dims.end(), array.shape().begin())) {
    return chunk_slice(array, rows.start, rows.stop, static_cast<int>(dims.size()));
  }
  Array copy(array.dtype(), with_leading({rows.size()}, array.shape(), dims.size()));
  const std::int64_t bytes = bytes_in_row(array, dims.size());
  const auto* source = static_cast<const std::byte*>(array.data());
  auto* target = static_cast<std::byte*>(copy.data());
  for (std::int64_t row = rows.start; row < rows.stop; ++row) {
    target = std::copy_n(source + own_row(row, dims, array.shape()) * bytes, bytes, target);
  }
  return copy;
}

void chunk::store(const Array& source, const Array& target, bool add) {
  if (source.size() == 0) return;
  if (!add) {
    // The two arrays alias if a layer returns its input, and that input is also `out`.
    std::memmove(target.data(), source.data(), source.size_bytes());
    return;
  }
  visit_dtype(source.dtype(), [&]<class T>(T) {
    std::ranges::transform(source.values<T>(), target.values<T>(), target.values<T>().begin(),
                           sum_of<T>);
  });
}

}  // namespace headrace
