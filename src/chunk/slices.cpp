#include <algorithm>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "chunk/rows.hpp"
#include "headrace/chunking.hpp"

namespace headrace {
namespace {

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

std::vector<Slice> minimal_slices(std::int64_t flat_start, std::int64_t flat_end,
                                  const Array::Extents& dims) {
  chunk::require_within({flat_start, flat_end}, dims);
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
