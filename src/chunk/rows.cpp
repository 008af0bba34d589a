#include "chunk/rows.hpp"

#include <algorithm>
#include <memory>

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace headrace {
namespace {

void require_within(IndexRange rows, const Array::Extents& dims) {
  const std::int64_t count = chunk::count_rows(dims);
  if (rows.start < 0 || rows.start > rows.stop || rows.stop > count) {
    fail("flat_start {} and flat_end {} are not a range within the {} rows of ({})", rows.start,
         rows.stop, count, fmt::join(dims, ", "));
  }
}

/// The longest rectangular run of at most `most` rows from `start`, and its row count. Such a run
/// spans its last dimensions fully, a range of one dimension, and one index of each earlier one.
std::pair<Slice, std::int64_t> longest_run(std::int64_t start, std::int64_t most,
                                           const Array::Extents& dims) {
  Slice slice(dims.size());
  std::int64_t rows = 1;
  bool whole_so_far = true;
  for (std::size_t d = dims.size(); d-- > 0; start /= dims[d]) {
    const std::int64_t index = start % dims[d];
    const std::int64_t count = whole_so_far ? std::min(dims[d] - index, most / rows) : 1;
    slice[d] = {index, index + count};
    rows *= count;
    whole_so_far &= count == dims[d];
  }
  return {slice, rows};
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
  require_within({flat_start, flat_end}, dims);
  const std::int64_t row_bytes =
      chunk::count_rows(chunk::with_leading({}, array.shape(), dims.size())) *
      static_cast<std::int64_t>(size_of(array.dtype()));
  auto* first = static_cast<std::byte*>(array.data()) + flat_start * row_bytes;
  return {array.dtype(), chunk::with_leading({flat_end - flat_start}, array.shape(), dims.size()),
          std::shared_ptr<void>(std::make_shared<Array>(array), first)};
}

std::vector<Slice> minimal_slices(std::int64_t flat_start, std::int64_t flat_end,
                                  const Array::Extents& dims) {
  require_within({flat_start, flat_end}, dims);
  std::vector<Slice> slices;
  while (flat_start < flat_end) {
    auto [slice, rows] = longest_run(flat_start, flat_end - flat_start, dims);
    slices.push_back(std::move(slice));
    flat_start += rows;
  }
  return slices;
}

std::vector<ChunkPiece> chunk_pieces(IndexRange rows, const Array::Extents& dims,
                                     const Array::Extents& own_dims) {
  const auto broadcasts = [](std::int64_t own, std::int64_t due) { return own == due || own == 1; };
  if (!std::ranges::equal(own_dims, dims, broadcasts)) {
    fail("({}) does not broadcast to ({})", fmt::join(own_dims, ", "), fmt::join(dims, ", "));
  }
  std::vector<ChunkPiece> pieces;
  std::int64_t row = 0;
  for (Slice& slice : minimal_slices(rows.start, rows.stop, dims)) {
    Array::Extents extents(dims.size());
    for (std::size_t d = 0; d < dims.size(); ++d) {
      extents[d] = slice[d].size();
      if (own_dims[d] == 1) slice[d] = {0, 1};
    }
    const IndexRange place{row, row + chunk::count_rows(extents)};
    pieces.push_back({std::move(slice), std::move(extents), place});
    row = place.stop;
  }
  return pieces;
}

}  // namespace headrace
