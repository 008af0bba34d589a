#include "sample/filtering.hpp"

#include <algorithm>
#include <vector>

#include "base/fail.hpp"

namespace headrace::sample {

Filtered draw_filtered(std::int64_t count, DType dtype, const RowFilter& filter,
                       const std::function<Output(std::int64_t)>& next) {
  if (!filter) return {next(count), 1};
  constexpr double most_in_batch = 1 << 19;
  constexpr std::size_t tries_for_each = 100'000;
  constexpr std::size_t first_tries = 1'000'000;

  Output result(count, dtype);
  if (count == 0) {
    result.add(next(0).batch().names());
    return {result, 1};
  }
  // A few rows say little about the share, so more are drawn than are returned.
  const std::size_t wanted = std::max<std::size_t>(count, 256);
  std::size_t passed = 0;
  std::size_t tried = 0;
  while (passed < wanted) {
    if (tried > first_tries + passed * tries_for_each) {
      fail<SamplingError>(
          "the criteria function accepted {} of {} points; loosen it, or narrow the "
          "region with bounds, a part or symbolic criteria",
          passed, tried);
    }
    const double share = (passed + 1.0) / (tried + 1.0);
    const Output batch = next(static_cast<std::int64_t>(
        std::min(1.1 * static_cast<double>(wanted - passed) / share + 16, most_in_batch)));
    if (tried == 0) result.add(batch.batch().names());
    const Array verdict = filter(batch.batch());
    if (verdict.dtype() != DType::boolean || verdict.size() != batch.count()) {
      fail("the criteria function must return {} booleans, one for each point, not {} of {}",
           batch.count(), verdict.size(), name_of(verdict.dtype()));
    }

    const std::size_t first = passed;
    const std::span<const bool> passes = verdict.values<bool>();
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < batch.count() && passed < wanted; ++row, ++tried) {
      if (passes[row] && passed++ < result.count()) rows.push_back(row);
    }
    result.copy_rows(batch, rows, first);
  }
  // Stopping at a success overstates the plain ratio, and this corrects for it (Haldane 1945).
  return {result, (passed - 1.0) / (tried - 1.0)};
}

}  // namespace headrace::sample
