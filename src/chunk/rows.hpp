#pragma once

#include <cstdint>

#include "headrace/chunking.hpp"

namespace headrace::chunk {

/// The product of `dims`. Throws InvalidInput for a negative extent, or on overflow.
std::int64_t count_rows(const Array::Extents& dims);

/// `shape`, with its first `skipped` dimensions replaced by `dims`.
Array::Extents with_leading(Array::Extents dims, const Array::Extents& shape, std::size_t skipped);

}  // namespace headrace::chunk
