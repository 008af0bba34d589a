#pragma once

#include <functional>

#include "sample/output.hpp"

namespace headrace::sample {

/// Rows that a sampler drew, and the share of candidates that a user's filter let through.
struct Filtered {
  Output rows;
  /// An unbiased estimate.
  double share;
};

/// Takes rows from `next(count)`, which must go on where it left off, until `count` pass `filter`.
/// Throws SamplingError if hardly any do.
Filtered draw_filtered(std::int64_t count, DType dtype, const RowFilter& filter,
                       const std::function<Output(std::int64_t)>& next);

}  // namespace headrace::sample
