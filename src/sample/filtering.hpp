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

/// The type that rows are drawn in. A filter's tests, such as whether a point is close to a curve,
/// must not see rounded values.
inline DType drawn_dtype(DType dtype, const RowFilter& filter) {
  precision_of(dtype);
  return filter ? DType::float64 : dtype;
}

/// Takes rows from `next(count)`, which must go on where it left off, until `count` pass `filter`.
/// The rows are converted to `dtype` only after the filter has seen them. Throws SamplingError if
/// hardly any pass.
Filtered draw_filtered(std::int64_t count, DType dtype, const RowFilter& filter,
                       const std::function<Output(std::int64_t)>& next);

}  // namespace headrace::sample
