#pragma once

#include <cstdint>

#include "headrace/chunking.hpp"

namespace headrace::chunk {

/// The product of `dims`. Throws InvalidInput if one is negative, or it overflows.
std::int64_t count_rows(const Array::Extents& dims);

/// Throws InvalidInput unless `rows` is a range within a batch of `dims`.
void require_within(IndexRange rows, const Array::Extents& dims);

/// `dims`, then what follows the first `skipped` dimensions of `shape`.
Array::Extents with_leading(Array::Extents dims, const Array::Extents& shape, std::size_t skipped);

}  // namespace headrace::chunk
