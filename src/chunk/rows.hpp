#pragma once

#include <cstdint>

#include "headrace/chunking.hpp"

namespace headrace::chunk {

/// The product of `dims`. Throws InvalidInput for a negative extent, or on overflow.
std::int64_t count_rows(const Array::Extents& dims);

/// Throws InvalidInput unless `rows` is a range within a batch of `dims`.
void require_within(IndexRange rows, const Array::Extents& dims);

/// `shape`, with its first `skipped` dimensions replaced by `dims`.
Array::Extents with_leading(Array::Extents dims, const Array::Extents& shape, std::size_t skipped);

/// The given rows of `array`, broadcast to a batch of `dims`. The result is a view if `array`
/// already has those batch dimensions, and a copy otherwise.
Array take_rows(const Array& array, IndexRange rows, const Array::Extents& dims);

/// Copies `source` into `target`, or with `add` adds it. The sum of booleans is their logical or.
void store(const Array& source, const Array& target, bool add);

}  // namespace headrace::chunk
